// What the signed-in user may see of the metastore, fetched once until `refresh`.

import { get } from "./api.js";

const cache = new Map();

function cached(path, parameters = {}) {
  const key = JSON.stringify([path, parameters]);
  if (!cache.has(key)) {
    const answer = get(path, parameters);
    answer.catch(() => cache.delete(key));
    cache.set(key, answer);
  }
  return cache.get(key);
}

export const databases = () => cached("databases");
export const tables = (database) => cached("tables", { database });
export const describe = (database, table) => cached("table", { database, table });

/** Forgets everything, and tells those who listen for `catalogchange`. */
export function refresh() {
  cache.clear();
  dispatchEvent(new Event("catalogchange"));
}

export function tableLink(database, table) {
  return `#table?${new URLSearchParams({ database, table })}`;
}
