import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "spine",
  primaryShade: 8,
  colors: {
    // biome-ignore format: a scale reads best in one piece
    spine: [
      "#effaf8", "#d7f2ee", "#b0e4dd", "#7fcfc5", "#4db3a8",
      "#2a988d", "#178076", "#0f766e", "#115e59", "#134e4a",
    ],
  },
  black: "#1c2526",
  fontFamily: "Inter, system-ui, sans-serif",
  defaultRadius: "md",
  respectReducedMotion: true,
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9rem" } },
  },
  components: {
    Badge: {
      defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600, miw: "fit-content" },
    },
    Paper: { defaultProps: { withBorder: true } },
    Table: { defaultProps: { verticalSpacing: "xs", fz: "sm" } },
    CloseButton: { defaultProps: { "aria-label": "Close" } },
  },
});

/** Mantine's own shades of these are too pale for WCAG AA. */
export const readableColours: CSSVariablesResolver = () => ({
  variables: {},
  dark: {},
  light: {
    "--mantine-color-dimmed": "#59636a",
    "--mantine-color-placeholder": "#687178",
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-light-color": "#a61e1e",
    "--mantine-color-orange-light-color": "#9a3412",
    "--mantine-color-yellow-light-color": "#7a4d00",
    "--mantine-color-green-light-color": "#1b6429",
    "--mantine-color-blue-light-color": "#14569a",
  },
});
