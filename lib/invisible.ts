/** Zero-width spaces, soft hyphens, direction marks and the like. The joiners of an emoji stay. */
const INVISIBLE = /(?<!\p{Extended_Pictographic}\uFE0F?)\p{Default_Ignorable_Code_Point}/gu;

/** Text that is copied from a mail or a web page often brings these along. */
export const withoutInvisible = (text: string) => text.replace(INVISIBLE, "");
