export const MAX_PICTURE_MEGABYTES = 10;
export const PICTURE_TYPES = ["jpeg", "png", "webp", "avif", "gif"].map((it) => `image/${it}`);
export const PICTURE_FORMATS = "JPEG, PNG, WebP, AVIF or GIF";
