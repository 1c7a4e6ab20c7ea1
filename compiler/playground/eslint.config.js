import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "generated", "target"] },
  typescript.configs.recommended,
  {
    files: ["page/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "A user's text must stay text." })),
      ],
    },
  },
);
