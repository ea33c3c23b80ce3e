import { env } from "@intentius/chant";
import prodSecrets from "./secrets/prod.yaml";
import stagingSecrets from "./secrets/staging.yaml";

const base = {
  version: "2.0.1",
  webReplicas: 2,
  ordersMemory: "256Mi",
};

const staging = { ...base, host: "staging.shop.example.com", secrets: stagingSecrets };
const prod = { ...base, host: "shop.example.com", webReplicas: 3, secrets: prodSecrets };

export const settings = env() === "prod" ? prod : staging;
