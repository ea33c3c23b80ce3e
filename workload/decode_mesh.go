package workload

import "github.com/cantor-iac/cantor/internal/lang/value"

func (t *table) meshLookup() *MeshLookup {
	lookup := &MeshLookup{Identity: t.required("ident").text()}
	switch name, data := t.required("kind").choice([]string{"url", "host", "port"}, "url_named", "port_named"); name {
	case "url_named":
		lookup.Want = WantURL
		lookup.PortName = data.only("name")
	case "port_named":
		lookup.Want = WantPort
		lookup.PortName = data.only("name")
	default:
		lookup.Want = Want(name)
	}
	return lookup
}

func (t *table) expose() Expose {
	return Expose{
		Mesh: readTable(t.required("mesh"), func(t *table) Mesh {
			return Mesh{
				t.required("identity").text(),
				list(t.required("ports"), node.port),
				list(t.defaulted("allow_from"), node.allow),
			}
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
