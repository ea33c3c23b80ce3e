// Package workload reads and validates workload files, each of which describes
// one service, and resolves the addresses that services look up in their mesh.
//
// [Parse] reads TOML or JSON. [Document.Shape] checks the rules that need no
// I/O, and [Document.Validate] also those that ask the outside world through
// [Lookups]. [SelectPort] is the one place where a peer's port is chosen.
package workload

// A Spec describes a container workload. Sizes are in MiB.
type Spec struct {
	Name, Tier        string
	Image             Image
	Tenant, Namespace string // "default" unless the file says otherwise
	Replicas          uint32
	// Entrypoint and Command replace the image's ENTRYPOINT and CMD.
	Entrypoint, Command []string
	Workdir, User       string
	Env                 []EnvVar
	Secrets             []Secret
	Volumes             []Volume
	Resources           Resources
	DependsOn           []string // mesh identities
	Healthcheck         *Healthcheck
	RestartPolicy       RestartPolicy
	Archetype           Archetype // as written; see [Spec.EffectiveArchetype]
	StopPolicy          StopPolicy
	Expose              Expose
	Labels, Annotations map[string]string
}

// Millis is a duration in milliseconds.
type Millis uint64

// An EnvVar is a variable. One of Literal, FromSecret and FromMesh is set.
type EnvVar struct {
	Name       string
	Literal    *string
	FromSecret *SecretKey
	FromMesh   *MeshLookup
}

// A SecretKey names one entry of a secret.
type SecretKey struct{ Secret, Key string }

// A Secret is mounted from a source at a target. One of LocalFile and Cluster is set, and one of EnvVar and File.
type Secret struct {
	LocalFile *string // a path on the machine
	Cluster   *string // a name in the cluster's store
	EnvVar    *string
	File      *SecretFile
}

// A SecretFile is where in the container a secret appears.
type SecretFile struct {
	Path string
	Mode uint32
}

// A Volume is mounted at Target. One of Named, Bind and TmpfsMB is set.
type Volume struct {
	Named    *string
	Bind     *string // a path on the machine
	TmpfsMB  *uint32
	Target   string
	ReadOnly bool
}

// Resources are what a workload asks for, and may use. A nil field was not given.
type Resources struct {
	MemoryMB           uint32 // the ceiling; see [Spec.MemoryRequestMB]
	CPUMillis          uint32 // the request; 0 means none
	EphemeralStorageMB *uint32
	MemoryRequestMB    *uint32
	CPULimitMillis     *uint32
	PidsMax            *uint32
	ScratchFloorMB     *uint32
}

// A Healthcheck probes a workload. One of HTTPGet, Exec and TCPPort is set.
type Healthcheck struct {
	HTTPGet                         *HTTPGet
	Exec                            []string
	TCPPort                         *uint16
	Interval, Timeout, InitialDelay Millis
	FailureThreshold                uint32
}

// An HTTPGet is a probe. Without ExpectStatus any 2xx passes.
type HTTPGet struct {
	Path         string
	Port         uint16
	ExpectStatus *uint16
}

// Restart says when a workload that has ended starts again.
type Restart string

// Restart policies.
const (
	RestartAlways    Restart = "always"
	RestartNever     Restart = "never"
	RestartOnFailure Restart = "on_failure"
)

// A RestartPolicy has MaxAttempts and Backoff only with [RestartOnFailure].
type RestartPolicy struct {
	When        Restart
	MaxAttempts uint32
	Backoff     Backoff
}

// A Backoff spaces out restarts.
type Backoff struct {
	InitialMS, MaxMS uint32
	Multiplier       float32
}

// An Archetype is how a workload lives.
type Archetype string

// Archetypes.
const (
	Server    Archetype = "server"
	Appliance Archetype = "appliance"
	Job       Archetype = "job"
)

// A StopPolicy says how a workload is asked to end.
type StopPolicy struct {
	Signal      int32
	GracePeriod Millis
}

// Expose says who can reach a workload.
type Expose struct {
	Mesh     Mesh
	Public   *Public
	Operator *Operator
}

// Mesh is a workload's place among its peers.
type Mesh struct {
	Identity  string
	Ports     []Port
	AllowFrom []Allow
}

// A Port has a name, a number or both.
type Port struct {
	Name   *string
	Number *uint16
}

// An Allow admits callers: a tier of the same tenant, or one workload of another.
type Allow struct {
	Tier        *string
	CrossTenant *CrossTenant
}

// A CrossTenant names a workload of another tenant.
type CrossTenant struct{ Tenant, Namespace, Name string }

// Public exposes a mesh port on a hostname. Without UserCert, Cloudflare manages its certificate.
type Public struct {
	Hostname string
	Port     uint16
	UserCert *string
}

// Operator exposes a port to a Tailscale tag.
type Operator struct {
	TailscaleTag string
	Port         uint16
}

// StaticAssets describes files to serve.
type StaticAssets struct {
	Assets  []Asset
	Aliases map[string]string // from alias to filename
}

// An Asset comes from either Source or Derive.
type Asset struct {
	Filename, Blake3 string
	Source           *string
	Derive           *Derive
}

// Derive fetches an asset, and may transform it.
type Derive struct {
	URL, Blake3, License    string
	Recipe                  string // empty without a transform
	Params                  map[string]string
	InputHash, OutputBlake3 string // empty without a lock
}

// A Recipe builds a container on the developer's machine. The container rules do not apply to it.
type Recipe struct {
	Name, Dockerfile, Context, Image string
	Port, HostPort                   *uint16
	Env                              map[string]string
	Mounts                           []Mount
}

// A Mount shares a folder with a [Recipe]'s container.
type Mount struct {
	Host, Container string
	ReadOnly        bool
}
