// Marks a guess from the key that answer_key.py prepares. A notebook and a saved page both use these rules.
import { cutAt, isRounded, isValue, plainForm, readings, readNumber, unwrapped } from "./typed.js";

const LONGEST_GUESS = 4000;
const MOST_NAMED = 4; // of the wrong pairs in one sentence
const RIGHT = { right: true, sentence: [] };
const CAPITALS = "Check your capital letters, which matter here. ";

const wrong = (...spans) => ({ right: false, sentence: [...spans.flat(Infinity), "Try again."] });
const unread = (text) => ({ right: false, sentence: [text] });

/** Return {right, sentence}. The sentence about a wrong guess helps without giving the answer. */
export function markGuess(question, key, guess) {
  if (guess.length > LONGEST_GUESS) return unread("That is too long to be the answer.");
  const typed = plainForm(guess).trim();
  if (question.form === "choice") return markChoice(key, typed);
  if (question.form === "pairs") return markPairs(key, typed, question.ordered);
  return question.form === "text" ? markText(key, typed) : markNumber(key, unwrapped(typed));
}

function markChoice(key, typed) {
  if (!typed) return unread("Choose an answer first.");
  return Number(typed) === key.choice ? RIGHT : wrong({ b: "That is not the answer." }, " ");
}

function markNumber({ expected, hints }, typed) {
  const number = readNumber(typed);
  if (!number) return unread("Type a number, such as 12 or 2.5.");
  if (isValue(expected, typed)) return RIGHT;
  if (number.step < 1 && "real" in expected && isRounded(number, expected.real)) return wrong({ b: `${typed} is close.` }, " Give more digits. ");
  const isHigh = number.value > (expected.real ?? Number(expected.whole));
  const hint = hints.find((each) => isValue(each.expected, typed));
  return wrong({ b: `${typed} is too ${isHigh ? "high" : "low"}.` }, " ", hint ? `${hint.text} ` : []);
}

function markText({ expected, matchCase }, typed) {
  if (!typed) return unread("Type your guess first.");
  if (isValue(expected, typed, matchCase) || isValue(expected, unwrapped(typed), matchCase)) return RIGHT;
  return wrong({ b: "That is not the answer." }, " ", isValue(expected, typed, false) ? CAPITALS : []);
}

/** Cut a guess into its pairs, which stand on lines of their own, in brackets, or between commas or semicolons. */
function typedPairs(text, pairs) {
  const lines = cutAt(text, /[\n;]/g).map((line) => line.replace(/,$/, ""));
  if (lines.length !== 1) return lines.flatMap((line) => typedPairs(line, pairs));
  const [line] = lines;
  if (pairs.some((pair) => isValue(pair, line, false))) return [line];
  const isPair = (piece) => readings(piece).some((parts) => parts.length > 1);
  const inner = unwrapped(line);
  const pieces = cutAt(inner, /[,;\n]|(?<=[)\]])\s*(?=[([])/g);
  if (pieces.length > 1 && pieces.every(isPair)) return pieces;
  const words = cutAt(inner, /[\s,]+/g);
  const isFlat = pairs.every((pair) => pair.items.every((item) => !item.items && !item.text?.includes(" ")));
  if (isFlat && words.length > 2 && words.length % 2 === 0) return words.flatMap((word, index) => (index % 2 ? [] : `${word} ${words[index + 1]}`));
  return pieces.length === 1 && unwrapped(pieces[0]) !== pieces[0] ? pieces : [line];
}

/** Match each typed pair with a pair of the answer. Return the typed pairs left over, and the places of those not typed. */
function comparePairs(pairs, guesses, matchCase) {
  const missing = new Set(pairs.keys());
  const extra = guesses.filter((guess) => !missing.delete([...missing].find((index) => isValue(pairs[index], guess, matchCase))));
  return { extra, missing: [...missing] };
}

function markPairs(key, typed, ordered) {
  const { pairs, matchCase } = key;
  if (!typed) return unread("Type your pairs first, or type [] if there are none.");
  const guesses = /^(none|nothing|no pairs|\[\s*\]|\{\s*\})$/i.test(typed) ? [] : typedPairs(typed, pairs);
  const { extra, missing } = comparePairs(pairs, guesses, matchCase);
  if (extra.length || missing.length) return wrong(pairsFeedback(key, guesses, extra, missing));
  const misplaced = guesses.findIndex((guess, index) => !isValue(pairs[index], guess, matchCase));
  if (!ordered || misplaced < 0) return RIGHT;
  return wrong({ b: "These are the right pairs, in the wrong order." }, " The first that is out of place is ", { code: guesses[misplaced] }, ". ");
}

function pairsFeedback({ pairs, keys, matchCase }, guesses, extra, missing) {
  const hasKey = (guess, index) => readings(guess).some((parts) => parts.length === 2 && isValue(pairs[index].items[0], parts[0], matchCase));
  const absent = new Set(missing);
  /** @type {string[][]} */
  const [repeated, capitals, values, unknown] = [[], [], [], []];
  for (const guess of extra) {
    const takes = (test) => absent.delete([...absent].find(test));
    if (pairs.some((pair) => isValue(pair, guess, matchCase))) repeated.push(guess);
    else if (takes((index) => isValue(pairs[index], guess, false))) capitals.push(guess);
    else if (takes((index) => hasKey(guess, index))) values.push(guess);
    else unknown.push(guess);
  }
  const right = guesses.length - extra.length;
  // A missing key is named only to a reader who has most of the answer already.
  const clue = absent.size > 0 && right > pairs.length / 2 ? ["Look again at the key ", { code: keys[[...absent][0]] }, ". "] : [];
  return [
    { b: `You have ${right} right ${right === 1 ? "pair" : "pairs"}.` },
    " ",
    naming("The key is right but the value is wrong in ", values),
    naming("Check the capital letters in ", capitals),
    naming("You have too many of ", [...new Set(repeated)]),
    naming("The answer does not have ", unknown),
    absent.size ? `${absent.size} ${absent.size === 1 ? "pair is" : "pairs are"} missing. ` : [],
    clue,
  ];
}

function naming(start, guesses) {
  if (!guesses.length) return [];
  const named = guesses.slice(0, MOST_NAMED).map((guess, index) => [index ? ", " : "", { code: unwrapped(guess) === guess ? `(${guess})` : guess }]);
  return [start, named, guesses.length > MOST_NAMED ? ` and ${guesses.length - MOST_NAMED} more. ` : ". "];
}
