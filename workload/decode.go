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
		has := func(key string) bool { return t.Get(key).Defined() }
		switch {
		case kind.Str() == "static-asset", !kind.Defined() && !has("image") && (has("asset") || has("aliases")):
			return &Document{StaticAssets: &StaticAssets{Assets: list(t.defaulted("asset"), node.asset), Aliases: t.defaulted("aliases").textMap()}}
		case has("build") && (kind.Defined() || !has("image")):
			return &Document{Recipe: t.recipe()}
		}
		return &Document{Container: t.spec()}
	})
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
		return Image{t.required("registry").text(), t.required("repository").text(), t.required("tag").text(), t.required("digest").text()}
	})
}

func (n node) envVar() EnvVar {
	return readTable(n, func(t *table) EnvVar {
		v := EnvVar{Name: t.required("name").text()}
		switch name, data := t.required("value").choice(nil, "literal", "from_secret", "from_mesh"); name {
		case "literal":
			v.Literal = data.only("value")
		case "from_secret":
			v.FromSecret = readTable(data, func(t *table) *SecretKey { return &SecretKey{t.required("secret").text(), t.required("key").text()} })
		case "from_mesh":
			v.FromMesh = readTable(data, (*table).meshLookup)
		}
		return v
	})
}

func (t *table) meshLookup() *MeshLookup {
	lookup := &MeshLookup{Identity: t.required("ident").text()}
	switch name, data := t.required("kind").choice([]string{"url", "host", "port"}, "url_named", "port_named"); name {
	case "url_named":
		lookup.Want, lookup.PortName = WantURL, data.only("name")
	case "port_named":
		lookup.Want, lookup.PortName = WantPort, data.only("name")
	default:
		lookup.Want = Want(name)
	}
	return lookup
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
		v.Target, v.ReadOnly = t.required("target").text(), t.required("read_only").flag()
		return v
	})
}

func (t *table) resources() Resources {
	size := func(key string) *uint32 { return optional(t.optional(key), unsigned[uint32]) }
	return Resources{
		MemoryMB: unsigned[uint32](t.required("memory_mb")), CPUMillis: unsigned[uint32](t.required("cpu_millis")),
		EphemeralStorageMB: size("ephemeral_storage_mb"), MemoryRequestMB: size("memory_request_mb"), CPULimitMillis: size("cpu_limit_millis"),
		PidsMax: size("pids_max"), ScratchFloorMB: size("scratch_floor_mb"),
	}
}

func (n node) healthcheck() Healthcheck {
	return readTable(n, func(t *table) (h Healthcheck) {
		switch name, data := t.required("probe").choice(nil, "http_get", "exec", "tcp_connect"); name {
		case "http_get":
			h.HTTPGet = readTable(data, func(t *table) *HTTPGet {
				return &HTTPGet{t.required("path").text(), unsigned[uint16](t.required("port")), optional(t.optional("expect_status"), unsigned[uint16])}
			})
		case "exec":
			h.Exec = readTable(data, func(t *table) []string { return list(t.required("argv"), node.text) })
		case "tcp_connect":
			h.TCPPort = readTable(data, func(t *table) *uint16 { return new(unsigned[uint16](t.required("port"))) })
		}
		h.Interval, h.Timeout = unsigned[Millis](t.required("interval")), unsigned[Millis](t.required("timeout"))
		h.InitialDelay, h.FailureThreshold = unsigned[Millis](t.required("initial_delay")), unsigned[uint32](t.required("failure_threshold"))
		return h
	})
}

func (n node) restartPolicy() RestartPolicy {
	name, data := n.choice([]string{string(RestartAlways), string(RestartNever)}, string(RestartOnFailure))
	if name != string(RestartOnFailure) {
		return RestartPolicy{When: Restart(name)}
	}
	return readTable(data, func(t *table) RestartPolicy {
		return RestartPolicy{RestartOnFailure, unsigned[uint32](t.required("max_attempts")), readTable(t.required("backoff"), func(t *table) Backoff {
			b, multiplier := Backoff{InitialMS: unsigned[uint32](t.required("initial_ms")), MaxMS: unsigned[uint32](t.required("max_ms"))}, t.required("multiplier")
			multiplier.is(value.KindNumber, "a number")
			b.Multiplier = float32(multiplier.Num())
			return b
		})}
	})
}

func (t *table) expose() Expose {
	return Expose{
		Mesh: readTable(t.required("mesh"), func(t *table) Mesh {
			return Mesh{t.required("identity").text(), list(t.required("ports"), node.port), list(t.defaulted("allow_from"), node.allow)}
		}),
		Public: optional(t.optional("public"), func(n node) Public {
			return readTable(n, func(t *table) Public {
				p := Public{Hostname: t.required("hostname").text(), Port: unsigned[uint16](t.required("port"))}
				if name, data := t.required("tls").choice([]string{"cf_managed"}, "user_cert_ref"); name == "user_cert_ref" {
					p.UserCert = data.only("name")
				}
				return p
			})
		}),
		Operator: optional(t.optional("operator"), func(n node) Operator {
			return readTable(n, func(t *table) Operator {
				return Operator{t.required("tailscale_tag").text(), unsigned[uint16](t.required("port"))}
			})
		}),
	}
}

func (n node) port() Port {
	switch n.Kind() {
	case value.KindNumber:
		return Port{Number: new(unsigned[uint16](n))}
	case value.KindString:
		return Port{Name: new(n.Str())}
	}
	return readTable(n, func(t *table) Port {
		return Port{new(t.required("name").text()), optional(t.optional("port"), unsigned[uint16])}
	})
}

func (n node) allow() (a Allow) {
	switch name, data := n.choice(nil, "tier", "cross_tenant"); name {
	case "tier":
		a.Tier = new(data.text())
	case "cross_tenant":
		a.CrossTenant = readTable(data, func(t *table) *CrossTenant {
			return &CrossTenant{t.required("tenant").text(), t.required("namespace").text(), t.required("name").text()}
		})
	}
	return a
}

func (n node) hash() string {
	if n.is(value.KindString, "a string") && (len(n.Str()) != 64 || !isHex(n.Str())) {
		n.fail("must be exactly 64 hex digits")
	}
	return n.Str()
}

func (n node) asset() Asset {
	return readTable(n, func(t *table) Asset {
		return Asset{t.required("filename").text(), t.required("blake3").hash(), optional(t.optional("source"), node.text), optional(t.optional("derive"), node.derive)}
	})
}

func (n node) derive() Derive {
	return readTable(n, func(t *table) Derive {
		d := readTable(t.required("fetch"), func(t *table) *Derive {
			return &Derive{URL: t.required("url").text(), Blake3: t.required("blake3").hash(),
				License: t.required("license").oneOf("mit", "apache2", "bsd2-clause", "bsd3-clause", "isc")}
		})
		readTable(t.optional("transform"), func(t *table) *Derive {
			d.Recipe, d.Params = t.required("recipe").text(), t.defaulted("params").textMap()
			return d
		})
		return *readTable(t.optional("lock"), func(t *table) *Derive {
			d.InputHash, d.OutputBlake3 = t.required("input_hash").text(), t.required("output_blake3").text()
			return d
		})
	})
}

func (t *table) recipe() *Recipe {
	r := &Recipe{Name: t.required("name").text()}
	readTable(t.required("build"), func(t *table) *Recipe {
		r.Dockerfile, r.Context, r.Image = t.defaulted("dockerfile").textOr("Dockerfile"), t.optional("context").text(), t.optional("image").text()
		return r
	})
	return readTable(t.optional("run"), func(t *table) *Recipe {
		r.Port, r.HostPort = optional(t.optional("port"), unsigned[uint16]), optional(t.optional("host_port"), unsigned[uint16])
		r.Env, r.Mounts = t.defaulted("env").textMap(), list(t.defaulted("mounts"), func(n node) Mount {
			return readTable(n, func(t *table) Mount {
				readOnly := t.defaulted("read_only")
				return Mount{t.required("host").text(), t.required("container").text(), !readOnly.Defined() || readOnly.flag()}
			})
		})
		return r
	})
}
