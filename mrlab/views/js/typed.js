// Reads what a student has typed, and says whether it is a given value. answer_key.py describes the values.

const QUOTED = /^(?:"([^"]*)"|'(.*?)'|“([^”]*)”|‘(.*?)’|「([^」]*)」)(?=$|[\s,;:=)\]}→]|->)/;
const NUMBER = /^[-+]?(?:\d+\.?(\d*)|\.(\d+))(?:e([-+]?\d+))?$/i;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?$/;
const SEPARATORS = [/\t+/g, /->|=>|→/g, /[:=]/g, /[,;\n]/g];
const ROUNDING = 0.005; // how far a rounded number may be from the answer, as a share of it

/** Replace the wide digits and punctuation of a Chinese or Japanese keyboard. */
export function plainForm(text) {
  const narrow = text.normalize("NFC").replace(/[！-～\u3000\u00a0]/g, (character) => character.normalize("NFKC"));
  return narrow.replaceAll("、", ",").replaceAll("−", "-");
}

/** Return the text with a filler in place of all that stands in quotes or brackets. */
function outline(text) {
  let result = "";
  let depth = 0;
  while (result.length < text.length) {
    const at = result.length;
    const startsWord = at === 0 || /[\s,;:=([{>→]/.test(text[at - 1]);
    const quoted = startsWord && QUOTED.exec(text.slice(at));
    if (quoted) {
      result += "_".repeat(quoted[0].length);
      continue;
    }
    if (")]}".includes(text[at]) && depth > 0) depth -= 1;
    result += depth > 0 ? "_" : text[at];
    if ("([{".includes(text[at])) depth += 1;
  }
  return result;
}

/** Cut text at each separator that stands outside quotes and brackets. */
export function cutAt(text, separator) {
  const pieces = [];
  let start = 0;
  for (const found of outline(text).matchAll(separator)) {
    pieces.push(text.slice(start, found.index));
    start = found.index + found[0].length;
  }
  return [...pieces, text.slice(start)].map((piece) => piece.trim()).filter(Boolean);
}

/** Return what is in the brackets around the whole text, or the text itself if there are none. */
export const unwrapped = (text) => (/^[([{]_*[)\]}]$/.test(outline(text)) ? text.slice(1, -1).trim() : text);

function unquoted(text) {
  const quoted = QUOTED.exec(text);
  return quoted?.[0] === text ? text.slice(1, -1) : text;
}

/** Return {digits, value, step}, or null for no number. `step` is the worth of the last digit, and 0 for a fraction. */
export function readNumber(typed) {
  const text = unquoted(typed).trim();
  const digits = THOUSANDS.test(text) ? text.replace(/[, ]/g, "") : text;
  const fraction = /^([-+]?\d+) *\/ *([1-9]\d*)$/.exec(digits);
  if (fraction) return { digits, value: Number(fraction[1]) / Number(fraction[2]), step: 0 };
  const parts = NUMBER.exec(digits);
  if (!parts || !Number.isFinite(Number(digits))) return null;
  return { digits, value: Number(digits), step: 10 ** (Number(parts[3] ?? 0) - (parts[1] ?? parts[2]).length) };
}

/** Say whether a number is the answer with its last digits rounded away, however many of them. */
export const isRounded = (number, real) => Math.abs(number.value - real) <= number.step / 2 + 1e-12 * Math.abs(real);

function isNumber(expected, typed) {
  const number = readNumber(typed);
  if (!number) return false;
  if ("real" in expected) return isRounded(number, expected.real) && Math.abs(number.value - expected.real) <= ROUNDING * Math.abs(expected.real);
  const whole = /^([-+]?\d+)(\.0*)?$/.exec(number.digits);
  if (whole) return BigInt(whole[1]) === BigInt(expected.whole);
  return !/^[-+]?[\d.]+$/.test(number.digits) && Number.isSafeInteger(number.value) && number.value === Number(expected.whole);
}

function isText(expected, typed, matchCase) {
  const comparable = (text) => (matchCase && !expected.anyCase ? text : text.toLowerCase()).replace(/\s+/g, " ").replaceAll("’", "'");
  return [typed, unquoted(typed)].map(comparable).includes(comparable(plainForm(expected.text)));
}

/** List the ways in which text can be read as several items. Spaces part them only if nothing else does. */
export function readings(typed) {
  const text = unwrapped(typed);
  if (/,\s*,/.test(outline(text))) return []; // the first comma may be meant as part of a key
  const ways = SEPARATORS.map((separator) => cutAt(text, separator));
  if (/[,;\t→]|[-=]>|[:=](\s|$)/.test(outline(text))) return ways;
  const words = cutAt(text, /\s+/g);
  const halves = words.slice(1).map((_, index) => [words.slice(0, index + 1).join(" "), words.slice(index + 1).join(" ")]);
  return [...ways, words, ...halves];
}

const leaves = (expected) => (expected.items?.length && !expected.anyOrder ? expected.items.flatMap(leaves) : [expected]);

function areItems(items, pieces, anyOrder, matchCase) {
  if (items.length !== pieces.length) return false;
  if (!anyOrder) return items.every((item, index) => isValue(item, pieces[index], matchCase));
  const left = [...items];
  return pieces.every((piece) => {
    const index = left.findIndex((item) => isValue(item, piece, matchCase));
    return index >= 0 && left.splice(index, 1);
  });
}

/** Say whether typed text is the expected value. A tuple within a tuple needs no brackets, as in a part file. */
export function isValue(expected, typed, matchCase) {
  if ("text" in expected) return isText(expected, typed, matchCase);
  if (!expected.items) return isNumber(expected, typed);
  const forms = expected.anyOrder ? [expected.items] : [expected.items, expected.items.flatMap(leaves)];
  return readings(typed).some((pieces) => forms.some((items) => areItems(items, pieces, expected.anyOrder, matchCase)));
}
