// Reads what a notebook stores of a view. stored.py describes the format.

const STORED_VERSION = 1;

/** Objects lose their prototype, so that h() never takes stored data for attributes. */
const withoutPrototype = (_, value) => (value instanceof Object && !Array.isArray(value) ? Object.setPrototypeOf(value, null) : value);

export async function unpack({ version, data }) {
  if (version !== STORED_VERSION) throw new Error(`This mrlab cannot draw a view of version ${version}.`);
  if (!data) throw new Error("The view was too large to store.");
  const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  return JSON.parse(text, withoutPrototype);
}
