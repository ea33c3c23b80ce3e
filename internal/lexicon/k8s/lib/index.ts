// Each export is named, not starred, so that a build parses only the composites that it uses.
export { AutoscaledService } from "./autoscaled-service";
export { WebApp } from "./web-app";
export type { AutoscaledServiceProps } from "./autoscaled-service";
export type { WebAppProps } from "./web-app";
