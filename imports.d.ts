// The files besides TypeScript that a model can import.

declare module "*.csv" {
  const table: import("chipdevs").Table;
  export default table;
}
