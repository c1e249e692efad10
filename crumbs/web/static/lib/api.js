// Calls the JSON API. Every request carries the token from this page's address, and the chosen project.

import { queryString, readAddress } from "./router.js";

const token = new URLSearchParams(location.search).get("token");

export const STOPPED =
  "crumbs has stopped; copy anything unsaved from this page, run `crumbs ui` again, and open its new address.";

/** This holds the latest reply to GET /api/workspace. */
export const workspace = {};

/** Returns the scopes that can be written to. The first is the default. */
export function writableScopes() {
  return workspace.project ? ["project", "global", "team"] : ["global"];
}

export function get(path, query) {
  return request("GET", path, query);
}

export async function post(path, values = {}) {
  const data = await request("POST", path, {}, JSON.stringify(values));
  dispatchEvent(new Event("crumbs:changed"));
  return data;
}

/** A template tag that escapes each value in a path, as in apiPath`/memories/${id}`. */
export function apiPath(parts, ...values) {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** Returns the reply's JSON. A refusal is thrown as an Error that has the whole reply in `details`. */
async function request(method, path, query, body) {
  const url = `/api${path}?${queryString({ ...query, project: readAddress().params.project })}`;
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  let response;
  try {
    response = await fetch(url, { method, headers, body });
  } catch {
    throw new Error(STOPPED);
  }
  const data = await response.json();
  if (!response.ok) throw Object.assign(new Error(data.error), { details: data });
  return data;
}
