/** Decorative: the product's name is always beside it. */
export function Picture({ url, className }: { url: string | null; className: string }) {
  const classes = `aspect-4/3 shrink-0 bg-line object-cover ${className}`;
  // biome-ignore lint/performance/noImgElement: next/image adds script and cannot shrink an SVG
  return url ? <img src={url} alt="" className={classes} /> : <div className={classes} />;
}
