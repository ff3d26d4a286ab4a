import { apollo } from "./apollo.js";
import { MenuDocument } from "./generated.js";

export async function menu() {
  const { data } = await apollo.query({ query: MenuDocument });
  const { places, modules } = data!.navigation;
  const { types } = data!.viewer.projection;
  const sections = modules.map((module) => ({
    title: module.title,
    links: module.types.filter((type) => types.includes(type)).map((type) => `/records/${type}`),
  }));
  return { sections, showUpload: places.includes("IMPORTS") };
}
