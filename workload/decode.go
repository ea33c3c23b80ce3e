package workload

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (n node) document() *Document {
	kind := n.child("kind")
	if kind.Nullish() {
		kind.Value = value.Value{}
	}
	supported := []string{"container", "static-asset"}
	unsupported := []string{"mesofact-static", "almanac", "tenant-passway"}
	switch name := kind.oneOf(slices.Concat(supported, unsupported)...); {
	case slices.Contains(unsupported, name):
		kind.fail("the kind %q is not supported: cantor reads container and static-asset", name)
		return nil
	case !n.report.OK():
		return nil
	}
	return readTable(n, func(t *table) *Document {
		t.defaulted("kind")
		t.defaulted("$schema")
		if v := t.optional("schema_version"); v.Defined() && !slices.Contains([]string{"1", `"V1"`, `"v1"`}, v.JSON()) {
			v.fail(`must be 1, "V1" or "v1"`)
		}
		switch {
		case kind.Str() == "static-asset", !kind.Defined() && t.looksLikeAssets():
			return &Document{StaticAssets: &StaticAssets{
				Assets:  list(t.defaulted("asset"), node.asset),
				Aliases: t.defaulted("aliases").textMap(),
			}}
		case t.has("build") && kind.Defined(), t.has("build") && !t.has("image"):
			return &Document{Recipe: t.recipe()}
		}
		return &Document{Container: t.spec()}
	})
}

func (t *table) has(key string) bool { return t.Get(key).Defined() }

// looksLikeAssets tells the kind of a file that does not name its own.
func (t *table) looksLikeAssets() bool {
	listsAssets := t.has("asset") || t.has("aliases")
	return listsAssets && !t.has("image")
}
func (n node) textOr(fallback string) string {
	if !n.Defined() {
		return fallback
	}
	return n.text()
}

func (t *table) spec() *Spec {
	return &Spec{
		Name:          t.required("name").text(),
		Tier:          t.required("tier").text(),
		Image:         t.required("image").image(),
		Tenant:        t.defaulted("tenant").textOr("default"),
		Namespace:     t.defaulted("namespace").textOr("default"),
		Replicas:      unsigned[uint32](t.required("replicas")),
		Entrypoint:    list(t.optional("entrypoint"), node.text),
		Command:       list(t.optional("command"), node.text),
		Workdir:       t.optional("workdir").text(),
		User:          t.optional("user").text(),
		Env:           list(t.defaulted("env"), node.envVar),
		Secrets:       list(t.defaulted("secrets"), node.secret),
		Volumes:       list(t.defaulted("volumes"), node.volume),
		Resources:     readTable(t.required("resources"), (*table).resources),
		DependsOn:     list(t.defaulted("depends_on"), node.text),
		Healthcheck:   optional(t.optional("healthcheck"), node.healthcheck),
		RestartPolicy: t.required("restart_policy").restartPolicy(),
		Archetype:     Archetype(t.optional("archetype").oneOf(string(Server), string(Appliance), string(Job))),
		StopPolicy: readTable(t.required("stop_policy"), func(t *table) StopPolicy {
			return StopPolicy{t.required("signal").signed(), unsigned[Millis](t.required("grace_period"))}
		}),
		Expose:      readTable(t.required("expose"), (*table).expose),
		Labels:      t.defaulted("labels").textMap(),
		Annotations: t.defaulted("annotations").textMap(),
	}
}

func (n node) image() Image {
	if n.Kind() == value.KindString {
		image, err := ParseImage(n.Str())
		if err != nil {
			n.fail("%v", err)
		}
		return image
	}
	return readTable(n, func(t *table) Image {
		return Image{
			t.required("registry").text(),
			t.required("repository").text(),
			t.required("tag").text(),
			t.required("digest").text(),
		}
	})
}

func (n node) envVar() EnvVar {
	return readTable(n, func(t *table) EnvVar {
		v := EnvVar{Name: t.required("name").text()}
		switch name, data := t.required("value").choice(nil, "literal", "from_secret", "from_mesh"); name {
		case "literal":
			v.Literal = data.only("value")
		case "from_secret":
			v.FromSecret = readTable(data, func(t *table) *SecretKey {
				return &SecretKey{t.required("secret").text(), t.required("key").text()}
			})
		case "from_mesh":
			v.FromMesh = readTable(data, (*table).meshLookup)
		}
		return v
	})
}

func (n node) secret() Secret {
	return readTable(n, func(t *table) (s Secret) {
		switch name, data := t.required("source").choice(nil, "local_file", "cluster"); name {
		case "local_file":
			s.LocalFile = data.only("path")
		case "cluster":
			s.Cluster = data.only("name")
		}
		switch name, data := t.required("target").choice(nil, "env_var", "file"); name {
		case "env_var":
			s.EnvVar = data.only("name")
		case "file":
			s.File = readTable(data, func(t *table) *SecretFile {
				return &SecretFile{t.required("path").text(), unsigned[uint32](t.required("mode"))}
			})
		}
		return s
	})
}

func (n node) volume() Volume {
	return readTable(n, func(t *table) (v Volume) {
		switch name, data := t.required("source").choice(nil, "named", "bind", "tmpfs"); name {
		case "named":
			v.Named = data.only("name")
		case "bind":
			v.Bind = data.only("host_path")
		case "tmpfs":
			v.TmpfsMB = readTable(data, func(t *table) *uint32 { return new(unsigned[uint32](t.required("size_mb"))) })
		}
		v.Target = t.required("target").text()
		v.ReadOnly = t.required("read_only").flag()
		return v
	})
}

func (t *table) resources() Resources {
	size := func(key string) *uint32 { return optional(t.optional(key), unsigned[uint32]) }
	return Resources{
		MemoryMB:           unsigned[uint32](t.required("memory_mb")),
		CPUMillis:          unsigned[uint32](t.required("cpu_millis")),
		EphemeralStorageMB: size("ephemeral_storage_mb"),
		MemoryRequestMB:    size("memory_request_mb"),
		CPULimitMillis:     size("cpu_limit_millis"),
		PidsMax:            size("pids_max"),
		ScratchFloorMB:     size("scratch_floor_mb"),
	}
}

func (n node) healthcheck() Healthcheck {
	return readTable(n, func(t *table) (h Healthcheck) {
		switch name, data := t.required("probe").choice(nil, "http_get", "exec", "tcp_connect"); name {
		case "http_get":
			h.HTTPGet = readTable(data, func(t *table) *HTTPGet {
				return &HTTPGet{
					t.required("path").text(),
					unsigned[uint16](t.required("port")),
					optional(t.optional("expect_status"), unsigned[uint16]),
				}
			})
		case "exec":
			h.Exec = readTable(data, func(t *table) []string { return list(t.required("argv"), node.text) })
		case "tcp_connect":
			h.TCPPort = readTable(data, func(t *table) *uint16 { return new(unsigned[uint16](t.required("port"))) })
		}
		h.Interval = unsigned[Millis](t.required("interval"))
		h.Timeout = unsigned[Millis](t.required("timeout"))
		h.InitialDelay = unsigned[Millis](t.required("initial_delay"))
		h.FailureThreshold = unsigned[uint32](t.required("failure_threshold"))
		return h
	})
}

func (n node) restartPolicy() RestartPolicy {
	name, data := n.choice([]string{string(RestartAlways), string(RestartNever)}, string(RestartOnFailure))
	if name != string(RestartOnFailure) {
		return RestartPolicy{When: Restart(name)}
	}
	return readTable(data, func(t *table) RestartPolicy {
		return RestartPolicy{
			RestartOnFailure,
			unsigned[uint32](t.required("max_attempts")),
			readTable(t.required("backoff"), func(t *table) Backoff {
				b := Backoff{InitialMS: unsigned[uint32](t.required("initial_ms")), MaxMS: unsigned[uint32](t.required("max_ms"))}
				multiplier := t.required("multiplier")
				multiplier.is(value.KindNumber, "a number")
				b.Multiplier = float32(multiplier.Num())
				return b
			}),
		}
	})
}
