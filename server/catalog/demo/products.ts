import * as pictures from "./pictures";

export type DemoProduct = {
  id: string;
  name: string;
  description: string;
  /** In US cents. */
  price: number;
  /** Null means unlimited. */
  stock: number | null;
  requiresShipping: boolean;
  pictureSvg: string;
};

export const demoProducts: DemoProduct[] = [
  {
    id: "field-guide",
    name: "Field Guide to Color",
    description: "An e-book of 48 palettes drawn from leaves, soil and stone. PDF and EPUB.",
    price: 1900,
    stock: null,
    requiresShipping: false,
    pictureSvg: pictures.fieldGuide,
  },
  {
    id: "display-typeface",
    name: "Kiln Display",
    description: "A warm, high-contrast serif for headlines, in five weights. OTF and WOFF2.",
    price: 7900,
    stock: null,
    requiresShipping: false,
    pictureSvg: pictures.typeface,
  },
  {
    id: "icon-set",
    name: "Everyday Icons",
    description: "240 rounded line icons for home, food and weather, all on one grid. SVG.",
    price: 2400,
    stock: null,
    requiresShipping: false,
    pictureSvg: pictures.iconSet,
  },
  {
    id: "sound-pack",
    name: "Soft Signals",
    description: "Sixty quiet taps, chimes and swishes for interfaces. WAV and MP3.",
    price: 1200,
    stock: null,
    requiresShipping: false,
    pictureSvg: pictures.soundPack,
  },
  {
    id: "wallpapers",
    name: "Dune Wallpapers",
    description: "Twelve desert scenes from dawn to dusk, sized for desktop and phone.",
    price: 600,
    stock: null,
    requiresShipping: false,
    pictureSvg: pictures.wallpapers,
  },
  {
    id: "numbered-print",
    name: "Arches, Numbered Print",
    description: "A print-ready A2 file in an edition of three, each with its own number.",
    price: 4500,
    stock: 3,
    requiresShipping: false,
    pictureSvg: pictures.numberedPrint,
  },
  {
    id: "stoneware-mug",
    name: "Stoneware Mug",
    description: "Thrown by hand and dipped in a clay-red glaze. Holds 350 ml.",
    price: 2800,
    stock: null,
    requiresShipping: true,
    pictureSvg: pictures.mug,
  },
  {
    id: "canvas-tote",
    name: "Canvas Tote",
    description: "Heavy unbleached cotton, screen-printed with a rising sun.",
    price: 2200,
    stock: null,
    requiresShipping: true,
    pictureSvg: pictures.tote,
  },
  {
    id: "sketchbook",
    name: "Linen Sketchbook",
    description: "Ninety-six thick pages that lie flat, bound in wine-colored linen.",
    price: 1600,
    stock: null,
    requiresShipping: true,
    pictureSvg: pictures.sketchbook,
  },
];
