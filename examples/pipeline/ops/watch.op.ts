import { WatchOp } from "@intentius/chant/op";

export default WatchOp({ name: "watch", env: "prod", schedule: "0 * * * *" }).op;
