import { Box, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { paths } from "../paths";

export function SearchBox() {
  const navigate = useNavigate();
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => input.current?.focus()]]);
  function search(form: FormData) {
    const text = String(form.get("text")).trim();
    if (text) navigate(paths.search(text));
  }
  return (
    <Box component="search" flex={{ base: 1, sm: "0 1 20rem" }}>
      <form action={search}>
        <TextInput
          ref={input}
          name="text"
          type="search"
          aria-label="Search everything"
          placeholder="Search"
          maxLength={500}
          leftSection={<Search size={16} />}
        />
      </form>
    </Box>
  );
}
