import { Page } from "../parts/Page";

export default function Finding() {
  return <Page title="Finding">{null}</Page>;
}
