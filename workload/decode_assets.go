package workload

import "github.com/cantor-iac/cantor/internal/lang/value"

func (n node) hash() string {
	isDigest := len(n.Str()) == 64 && isHex(n.Str())
	if n.is(value.KindString, "a string") && !isDigest {
		n.fail("must be exactly 64 hex digits")
	}
	return n.Str()
}

func (n node) asset() Asset {
	return readTable(n, func(t *table) Asset {
		return Asset{
			t.required("filename").text(),
			t.required("blake3").hash(),
			optional(t.optional("source"), node.text),
			optional(t.optional("derive"), node.derive),
		}
	})
}

func (n node) derive() Derive {
	return readTable(n, func(t *table) Derive {
		d := readTable(t.required("fetch"), func(t *table) *Derive {
			return &Derive{URL: t.required("url").text(), Blake3: t.required("blake3").hash(),
				License: t.required("license").oneOf("mit", "apache2", "bsd2-clause", "bsd3-clause", "isc")}
		})
		readTable(t.optional("transform"), func(t *table) *Derive {
			d.Recipe = t.required("recipe").text()
			d.Params = t.defaulted("params").textMap()
			return d
		})
		return *readTable(t.optional("lock"), func(t *table) *Derive {
			d.InputHash = t.required("input_hash").text()
			d.OutputBlake3 = t.required("output_blake3").text()
			return d
		})
	})
}

func (t *table) recipe() *Recipe {
	r := &Recipe{Name: t.required("name").text()}
	readTable(t.required("build"), func(t *table) *Recipe {
		r.Dockerfile = t.defaulted("dockerfile").textOr("Dockerfile")
		r.Context = t.optional("context").text()
		r.Image = t.optional("image").text()
		return r
	})
	return readTable(t.optional("run"), func(t *table) *Recipe {
		r.Port = optional(t.optional("port"), unsigned[uint16])
		r.HostPort = optional(t.optional("host_port"), unsigned[uint16])
		r.Env = t.defaulted("env").textMap()
		r.Mounts = list(t.defaulted("mounts"), func(n node) Mount {
			return readTable(n, func(t *table) Mount {
				readOnly := t.defaulted("read_only")
				return Mount{t.required("host").text(), t.required("container").text(), !readOnly.Defined() || readOnly.flag()}
			})
		})
		return r
	})
}
