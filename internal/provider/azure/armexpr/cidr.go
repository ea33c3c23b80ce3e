package armexpr

import (
	"math/big"
	"net"
	"net/netip"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func cidrFunctions() map[string]function {
	withRange := func(arguments int, run func(*call, addressRange) value.Value) function {
		return function{arguments, arguments, func(c *call) value.Value {
			block, err := netip.ParsePrefix(c.str(0))
			if err != nil {
				return c.fail("expected a range of addresses, such as 10.0.0.0/16")
			}
			return run(c, addressRange{block.Masked()})
		}}
	}
	return map[string]function{"parsecidr": withRange(1, parseCIDR), "cidrsubnet": withRange(3, cidrSubnet), "cidrhost": withRange(2, cidrHost)}
}

type addressRange struct{ netip.Prefix }

// span returns the number of addresses in n ranges with a prefix of this many bits.
func (r addressRange) span(n int64, bits int) *big.Int {
	return new(big.Int).Lsh(big.NewInt(n), uint(r.Addr().BitLen()-bits)) //nolint:gosec // bits is within the address
}

// at returns the address that lies offset after the first, and whether it is within the range.
func (r addressRange) at(offset *big.Int) (netip.Addr, bool) {
	if offset.Sign() < 0 || offset.Cmp(r.span(1, r.Bits())) >= 0 {
		return netip.Addr{}, false
	}
	first := r.Addr().AsSlice()
	return netip.AddrFromSlice(new(big.Int).Add(new(big.Int).SetBytes(first), offset).FillBytes(first))
}

func (r addressRange) last() netip.Addr {
	last, _ := r.at(new(big.Int).Sub(r.span(1, r.Bits()), big.NewInt(1)))
	return last
}

// reservesEnds reports whether the first address is the network's and the last is for broadcasts.
func (r addressRange) reservesEnds() bool { return r.Addr().Is4() && r.Bits() < 31 }

func parseCIDR(_ *call, r addressRange) value.Value {
	out := value.Record()
	set := func(key string, address netip.Addr) { out.Object().Set(key, value.String(address.String())) }
	mask, _ := netip.AddrFromSlice(net.CIDRMask(r.Bits(), r.Addr().BitLen()))
	set("network", r.Addr())
	set("netmask", mask)
	if r.Addr().Is4() {
		set("broadcast", r.last())
	}
	set("firstUsable", r.Addr())
	set("lastUsable", r.last())
	if r.reservesEnds() {
		set("firstUsable", r.Addr().Next())
		set("lastUsable", r.last().Prev())
	}
	out.Object().Set("cidr", value.Number(r.Bits()))
	return out
}

func cidrSubnet(c *call, r addressRange) value.Value {
	bits := int(c.int(1))
	if bits < r.Bits() || bits > r.Addr().BitLen() {
		return c.fail("the new prefix must be from %d to %d bits long", r.Bits(), r.Addr().BitLen())
	}
	first, within := r.at(r.span(c.int(2), bits))
	if !within {
		return c.fail("the range has no subnet with that index")
	}
	return value.String(netip.PrefixFrom(first, bits).String())
}

func cidrHost(c *call, r addressRange) value.Value {
	index := c.int(1)
	offset := big.NewInt(index)
	if r.reservesEnds() || r.Addr().Is6() {
		offset.Add(offset, big.NewInt(1))
	}
	host, within := r.at(offset)
	isBroadcast := r.reservesEnds() && host == r.last()
	if index < 0 || !within || isBroadcast {
		return c.fail("the range has no host with that index")
	}
	return value.String(host.String())
}
