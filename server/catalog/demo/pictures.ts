const cream = "#fbf3e4";
const sand = "#efdcbc";
const gold = "#e9a93f";
const peach = "#f0b48f";
const clay = "#cf5f3a";
const wine = "#8a3a34";
const moss = "#6f7f4e";
const ink = "#382824";

const shadow = `fill="${ink}" opacity=".16"`;

function line(color: string, width: number): string {
  return `fill="none" stroke="${color}" stroke-width="${width}" stroke-linecap="round" stroke-linejoin="round"`;
}

function picture(background: string, ...shapes: string[]): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300"><rect width="400" height="300" fill="${background}"/>${shapes.join("")}</svg>`;
}

function leafPair(y: number, scale: number): string {
  const leaf = `d="M0 0C4-20 22-30 42-28C40-8 22 3 0 0Z"`;
  return `<g transform="translate(208 ${y}) scale(${scale})"><path ${leaf} fill="${cream}"/><path ${leaf} fill="${sand}" transform="scale(-1 1)"/></g>`;
}

export const fieldGuide = picture(
  sand,
  `<circle cx="292" cy="96" r="66" fill="${gold}"/><circle cx="102" cy="214" r="44" fill="${peach}"/>`,
  `<g transform="rotate(-6 200 150)">`,
  `<rect x="134" y="54" width="156" height="206" rx="8" ${shadow}/>`,
  `<rect x="128" y="48" width="153" height="203" rx="7" fill="${cream}"/>`,
  `<path d="M236 240h16v34l-8-8-8 8z" fill="${clay}"/>`,
  `<rect x="122" y="42" width="154" height="202" rx="7" fill="${moss}"/>`,
  `<path d="M140 42v202h-11a7 7 0 0 1-7-7V49a7 7 0 0 1 7-7z" fill="${ink}" opacity=".3"/>`,
  `<rect x="151" y="54" width="114" height="178" rx="3" ${line(gold, 1.5)}/>`,
  `<path d="M208 212V104" ${line(cream, 3)}/>`,
  leafPair(194, 1.05),
  leafPair(161, 0.88),
  leafPair(131, 0.68),
  `<path d="M208 108c-13-11-11-26 0-37c11 11 13 26 0 37z" fill="${gold}"/></g>`,
);

export const typeface = picture(
  clay,
  `<path d="M0 72H400M0 228H400" ${line(cream, 1)} opacity=".5"/>`,
  `<path d="M0 150H400" ${line(cream, 1)} stroke-dasharray="3 7" opacity=".5"/>`,
  `<path fill="${cream}" fill-rule="evenodd" d="M134 72a78 78 0 1 0 0 156a78 78 0 0 0 0-156zm-17 16c-24 6-27 39-20 71s30 59 54 53s27-39 20-71s-30-59-54-53z"/>`,
  `<path fill="${ink}" d="M232 72h96v8c-20 0-26 5-26 24v92c0 19 6 24 26 24v8h-96v-8c20 0 26-5 26-24v-92c0-19-6-24-26-24z"/>`,
  `<circle cx="352" cy="213" r="15" fill="${gold}"/>`,
  `<path d="M90 72h88M56 106v88" ${line(gold, 2)}/>`,
  `<g fill="${gold}"><circle cx="90" cy="72" r="4"/><circle cx="178" cy="72" r="4"/><circle cx="56" cy="106" r="4"/><circle cx="56" cy="194" r="4"/></g>`,
  `<path d="M129 67h10v10h-10zM51 145h10v10H51zM129 223h10v10h-10zM207 145h10v10h-10z" fill="${ink}" stroke="${cream}" stroke-width="2"/>`,
);

const icons: [tile: string, stroke: string, path: string][] = [
  [
    cream,
    ink,
    "M-22-8h34v14a14 14 0 0 1-14 14h-6a14 14 0 0 1-14-14zM12-3h4a7 7 0 0 1 0 14h-5M-11-22v6M1-22v6",
  ],
  [clay, cream, "M0 21C-36-2-16-32 0-11C16-32 36-2 0 21Z"],
  [cream, ink, "M-23-1L0-22L23-1M-17-5v26h34V-5M-5 21V7H5v14"],
  [moss, cream, "M-15 15C-24-10 0-21 21-21C21 0 10 24-15 15ZM-21 21L5-5"],
  [cream, ink, "M-23 0a23 23 0 0 1 46 0zM0 0v17a6 6 0 0 1-12 0"],
  [ink, gold, "M4-21A21 21 0 1 0 21 6A17 17 0 0 1 4-21Z"],
];

export const iconSet = picture(
  gold,
  ...icons.map(
    ([tile, stroke, path], index) =>
      `<g transform="translate(${100 + (index % 3) * 100} ${index < 3 ? 100 : 200})"><rect x="-39" y="-37" width="84" height="84" rx="20" ${shadow}/><rect x="-42" y="-42" width="84" height="84" rx="20" fill="${tile}"/><path d="${path}" ${line(stroke, 4)}/></g>`,
  ),
);

const waveform = [6, 16, 32, 20, 48, 28, 38, 14, 6].map(
  (height, index) => `M${85 + index * 15} ${150 - height}v${height * 2}`,
);

export const soundPack = picture(
  wine,
  `<circle cx="260" cy="150" r="86" fill="${ink}"/>`,
  ...[46, 56, 66, 76].map(
    (r) => `<circle cx="260" cy="150" r="${r}" ${line(cream, 1)} opacity=".2"/>`,
  ),
  `<path d="M260 150l48-71a86 86 0 0 1 25 26z" fill="${cream}" opacity=".1"/>`,
  `<circle cx="260" cy="150" r="30" fill="${gold}"/><circle cx="260" cy="150" r="4" fill="${ink}"/>`,
  `<rect x="61" y="66" width="182" height="182" rx="5" ${shadow}/>`,
  `<rect x="54" y="59" width="182" height="182" rx="5" fill="${cream}"/>`,
  `<circle cx="145" cy="150" r="72" fill="${peach}"/>`,
  `<path d="${waveform.join("")}" ${line(wine, 7)}/>`,
);

export const wallpapers = picture(
  peach,
  `<path d="M164 216h44l6 34h-56z" fill="${wine}"/><rect x="136" y="246" width="100" height="8" rx="4" fill="${ink}"/>`,
  `<rect x="52" y="48" width="268" height="174" rx="11" fill="${ink}"/>`,
  `<path d="M60 56h252v158H60z" fill="${cream}"/><circle cx="214" cy="122" r="36" fill="${gold}"/>`,
  `<path d="M60 146c44-44 84-30 126-4s86 10 126-12v84H60z" fill="${peach}"/>`,
  `<path d="M60 164c56 22 104-16 154-14s70 14 98 22v42H60z" fill="${clay}"/>`,
  `<path d="M60 190c44-22 88-14 130 2s84 4 122-6v28H60z" fill="${wine}"/>`,
  `<rect x="276" y="118" width="74" height="136" rx="13" fill="${ink}"/>`,
  `<rect x="281" y="123" width="64" height="126" rx="9" fill="${wine}"/><circle cx="323" cy="158" r="11" fill="${cream}"/>`,
  `<path d="M281 200c22-22 42-8 64 2v30h-64z" fill="${clay}"/>`,
  `<path d="M281 226c22 2 42-18 64-12v26a9 9 0 0 1-9 9h-46a9 9 0 0 1-9-9z" fill="${gold}"/>`,
);

export const numberedPrint = picture(
  moss,
  `<path d="M168 44l32-24 32 24" ${line(cream, 1.5)}/><circle cx="200" cy="20" r="4" fill="${gold}"/>`,
  `<rect x="119" y="50" width="176" height="224" ${shadow}/>`,
  `<rect x="116" y="46" width="168" height="216" fill="${cream}" stroke="${ink}" stroke-width="8"/>`,
  `<path d="M138 68h124v158H138z" fill="${sand}"/>`,
  ...[wine, clay, peach, cream].map((color, index) => {
    const radius = 50 - index * 12;
    return `<path d="M${200 - radius} 226v-62a${radius} ${radius} 0 0 1 ${radius * 2} 0v62z" fill="${color}"/>`;
  }),
  `<circle cx="235" cy="94" r="15" fill="${gold}"/>`,
  `<circle cx="142" cy="242" r="3.5" fill="${clay}"/><circle cx="154" cy="242" r="3" ${line(clay, 1.2)}/><circle cx="166" cy="242" r="3" ${line(clay, 1.2)}/>`,
);

export const mug = picture(
  peach,
  `<circle cx="112" cy="104" r="58" fill="${cream}" opacity=".55"/><ellipse cx="204" cy="250" rx="92" ry="11" ${shadow}/>`,
  `<path d="M252 136h14a34 34 0 0 1 0 68h-14" ${line(wine, 15)}/>`,
  `<path d="M132 110h126v112a28 28 0 0 1-28 28h-70a28 28 0 0 1-28-28z" fill="${cream}"/>`,
  `<path d="M132 110h126v84c-20 14-40-8-63 2s-44 8-63-4z" fill="${clay}"/><ellipse cx="195" cy="110" rx="63" ry="10" fill="${wine}"/>`,
  `<path d="M178 84c-12-14 12-22 0-38M210 84c-12-14 12-22 0-38" ${line(cream, 5)}/>`,
);

export const tote = picture(
  moss,
  `<circle cx="316" cy="228" r="50" fill="${gold}" opacity=".85"/><path d="M134 116h146l8 152H126z" ${shadow}/>`,
  `<path d="M168 120V74a32 32 0 0 1 64 0v46" ${line(sand, 9)}/><path d="M128 108h144l8 152H120z" fill="${cream}"/>`,
  `<path d="M160 200a40 40 0 0 1 80 0z" fill="${clay}"/><path d="M152 212h96M170 225h60" ${line(ink, 4)}/>`,
);

export const sketchbook = picture(
  gold,
  `<circle cx="92" cy="84" r="52" fill="${cream}" opacity=".5"/><g transform="rotate(5 200 150)">`,
  `<rect x="122" y="56" width="148" height="200" rx="10" ${shadow}/><rect x="114" y="48" width="148" height="200" rx="10" fill="${wine}"/>`,
  `<path d="M238 48v200" ${line(ink, 7)}/><rect x="140" y="92" width="74" height="42" rx="4" fill="${cream}"/>`,
  `<path d="M152 107h50M152 119h30" ${line(clay, 3)}/></g><g transform="rotate(14 304 160)">`,
  `<path d="M297 78h14v146h-14z" fill="${moss}"/><path d="M297 224h14l-7 22z" fill="${cream}"/></g>`,
);
