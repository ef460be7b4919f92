/**
 * The currencies that Stripe presents, as far as an account's country allows. UGX is left out,
 * since Stripe's documentation gives it two different units.
 */
export const CURRENCIES = `aed afn all amd ang aoa ars aud awg azn bam bbd bdt bhd bif bmd bnd bob
  brl bsd bwp byn bzd cad cdf chf clp cny cop crc cve czk djf dkk dop dzd egp etb eur fjd fkp gbp gel
  gip gmd gnf gtq gyd hkd hnl htg huf idr ils inr isk jmd jod jpy kes kgs khr kmf krw kwd kyd kzt lak
  lbp lkr lrd lsl mad mdl mga mkd mmk mnt mop mur mvr mwk mxn myr mzn nad ngn nio nok npr nzd omr pab
  pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd scr sek sgd shp sle sos srd std szl thb tjs tnd
  top try ttd twd tzs uah usd uyu uzs vnd vuv wst xaf xcd xcg xof xpf yer zar zmw`.split(/\s+/);

/** No longer taken. A shop that was set to one can still be edited, and changed to another. */
export const RETIRED_CURRENCIES = ["bgn"];
