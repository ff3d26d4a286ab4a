import { Button } from "@mantine/core";
import { Component, type ReactNode } from "react";
import { Empty } from "../parts/Empty";

/** In place of a page that fails, as one does whose script went with the last upgrade. */
export class Mishap extends Component<{ children: ReactNode }> {
  state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  render() {
    if (!this.state.hasFailed) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return <Empty title="This page could not be shown" action={reload} />;
  }
}
