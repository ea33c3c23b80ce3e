package template

import (
	"encoding/base64"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// apply returns the result of a function whose argument is resolved, or undefined.
func (s *Scope) apply(name string, argument value.Value) value.Value {
	at := func(i int) value.Value { return argument.At(value.Path{}.Index(i)) }
	if name == "Fn::Select" {
		// The other elements need not be known.
		if i, err := strconv.Atoi(at(0).Text()); err == nil {
			return at(1).At(value.Path{}.Index(i))
		}
	}
	if UnknownIn(argument) != nil {
		return value.Value{}
	}
	switch name {
	case "Fn::GetAtt":
		if id, attribute, _ := strings.Cut(argument.Str()+strings.Join(argument.Strings(), "."), "."); attribute != "" {
			return s.lookup(id, attribute)
		}
	case "Fn::ImportValue":
		if s.Import != nil {
			return s.Import(argument.Text())
		}
	case "Fn::FindInMap":
		if v := s.Template.Get("Mappings", at(0).Text(), at(1).Text(), at(2).Text()); v.Defined() {
			return v
		}
		return at(3).Get("DefaultValue")
	case "Fn::Equals":
		if scalar(at(0)) && scalar(at(1)) {
			return value.Bool(at(0).Text() == at(1).Text())
		}
	case "Fn::Join":
		return join(at(0).Text(), at(1))
	case "Fn::Split":
		if scalar(at(1)) && at(0).Str() != "" {
			return value.Of(strings.Split(at(1).Text(), at(0).Str()))
		}
	case "Fn::Base64":
		if scalar(argument) {
			return value.String(base64.StdEncoding.EncodeToString([]byte(argument.Text())))
		}
	case "Fn::Length":
		if argument.Kind() == value.KindArray {
			return value.Number(len(argument.Items()))
		}
	case "Fn::ToJsonString":
		return value.String(argument.JSON())
	case "Fn::Cidr":
		return subnets(at(0).Text(), at(1).Text(), at(2).Text())
	}
	return value.Value{}
}

func logic(name string, operands []value.Value) value.Value {
	is := func(want bool) func(value.Value) bool {
		return func(v value.Value) bool { return v.Kind() == value.KindBool && v.True() == want }
	}
	switch {
	case name == "Fn::And" && slices.ContainsFunc(operands, is(false)):
		return value.Bool(false)
	case name == "Fn::Or" && slices.ContainsFunc(operands, is(true)):
		return value.Bool(true)
	case len(operands) == 0 || slices.ContainsFunc(operands, func(v value.Value) bool { return v.Kind() != value.KindBool }):
		return value.Value{}
	}
	if name == "Fn::Not" {
		return value.Bool(!operands[0].True())
	}
	return value.Bool(name == "Fn::And") // no operand settled it
}

func join(separator string, list value.Value) value.Value {
	if list.Kind() != value.KindArray {
		return value.Value{}
	}
	var b strings.Builder
	for i, item := range list.Items() {
		switch {
		case !scalar(item):
			return value.Value{}
		case b.Len() > maxResult: // the caller refuses it
		case i > 0:
			b.WriteString(separator + item.Text())
		default:
			b.WriteString(item.Text())
		}
	}
	return value.String(b.String())
}

// maxSubnets is the most blocks that Fn::Cidr returns.
const maxSubnets = 256

func subnets(block, countText, bitsText string) value.Value {
	prefix, err := netip.ParsePrefix(block)
	count, _ := strconv.Atoi(countText)
	hostBits, _ := strconv.Atoi(bitsText)
	size := prefix.Addr().BitLen()
	if err != nil || count < 1 || count > maxSubnets || hostBits < 1 || hostBits > size-prefix.Bits() {
		return value.Value{}
	}
	next := new(big.Int).SetBytes(prefix.Masked().Addr().AsSlice())
	step := new(big.Int).Lsh(big.NewInt(1), uint(hostBits))
	var blocks []string
	for range count {
		if next.BitLen() > size {
			return value.Value{}
		}
		addr, _ := netip.AddrFromSlice(next.FillBytes(make([]byte, size/8)))
		blocks = append(blocks, netip.PrefixFrom(addr, size-hostBits).String())
		next.Add(next, step)
	}
	return value.Of(blocks)
}

// ParameterValue returns what a reference gives to a parameter that was passed text.
func ParameterValue(declaration value.Value, text string) value.Value {
	if kind := declaration.Get("Type").Str(); !strings.Contains(kind, "List<") && !strings.Contains(kind, "CommaDelimitedList") {
		return value.String(text)
	}
	parts := strings.Split(text, ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return value.Of(parts)
}
