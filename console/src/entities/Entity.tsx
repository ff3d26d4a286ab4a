import { Page } from "../parts/Page";

export default function Entity() {
  return <Page title="Entity">{null}</Page>;
}
