import { Page } from "../parts/Page";

export default function Inbox() {
  return <Page title="Inbox">{null}</Page>;
}
