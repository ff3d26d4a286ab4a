import { Page } from "../parts/Page";

export default function Findings() {
  return <Page title="Findings">{null}</Page>;
}
