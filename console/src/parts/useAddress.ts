import { useSearchParams } from "react-router";

/** A page's filters, kept in the address. `set` changes one, and adds no step to the history. */
export function useAddress() {
  const [params, setParams] = useSearchParams();
  function set(name: string, value?: string) {
    // `params` lags until the next render, so a quick second change would undo the first.
    const next = new URLSearchParams(location.hash.split("?")[1]);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return [params, set] as const;
}
