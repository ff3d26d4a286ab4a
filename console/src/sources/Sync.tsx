import { Page } from "../parts/Page";

export default function Sync() {
  return <Page title="Sync">{null}</Page>;
}
