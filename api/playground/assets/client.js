// Calls to the HTTP API. URLs are relative, so that the page also works below a proxy's prefix.

/** Problem is the server's refusal: its message is the detail, and its code the stable one. */
export class Problem extends Error {
  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

export function endpoint(name, parameters = {}) {
  const url = new URL(`v1/${name}`, document.baseURI);
  url.search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return url;
}

/** Posts the file, or gets the URL if there is none. */
export async function call(url, { key, file, signal }) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(url, { method: file ? "POST" : "GET", body: file, headers, signal });
  if (!response.ok) {
    throw new Problem(await response.json().catch(() => ({ detail: `the server answered ${response.status}` })));
  }
  return response;
}

/** Returns the milliseconds of each stage. */
export function timings(response) {
  const header = response.headers.get("Server-Timing") ?? "";
  return new Map([...header.matchAll(/(\w+);dur=([\d.]+)/g)].map(([, stage, ms]) => [stage, Number(ms)]));
}

const shellWord = (text) => (/^[\w@./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** Returns the same call as a shell command. It names a variable for the key, never the key. */
export function curl(url, { key, file }, output) {
  const authorization = key ? ' -H "Authorization: Bearer $POINTMSD_API_KEY" \\\n ' : "";
  return `curl${authorization} --data-binary ${shellWord(`@${file.name}`)}${output ? ` -o ${output}` : ""} \\\n  ${shellWord(url.href)}`;
}
