// The longer path to the same builders.
export * from "../components";
