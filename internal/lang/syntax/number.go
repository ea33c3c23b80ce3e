package syntax

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case lower(c)-'a' < 6:
		return int(lower(c)-'a') + 10
	}
	return 16
}

// digits returns the end of the one or more digits, with separators, at i.
func (p *parser) digits(i, base int) int {
	for {
		if digitValue(p.at(i)) >= base {
			p.failAt(p.start, i, "malformed number: expected a digit")
		}
		for digitValue(p.at(i)) < base {
			i++
		}
		if p.at(i) != '_' {
			return i
		}
		i++
	}
}

const maxNumberLength = 2000

func (p *parser) scanNumber() {
	i := p.start
	base := 10
	whole := true
	if p.src[i] == '0' {
		if n := strings.IndexByte("box", lower(p.at(i+1))); n >= 0 {
			base = [...]int{2, 8, 16}[n]
			i += 2
		} else if isDigit(p.at(i+1)) || p.at(i+1) == '_' {
			p.failAt(i, i+2, "a number cannot begin with 0: write octal as 0o644, and text in quotes")
		}
	}
	first := i
	if base != 10 || p.src[i] != '.' {
		i = p.digits(i, base)
	}
	if base == 10 && p.at(i) == '.' {
		i++
		whole = false
		if isDigit(p.at(i)) {
			i = p.digits(i, base)
		}
	}
	if c := p.at(i + 1); base == 10 && lower(p.at(i)) == 'e' {
		if c == '+' || c == '-' {
			i++
		}
		i = p.digits(i+1, base)
		whole = false
	}
	if i-first > maxNumberLength {
		p.failAt(p.start, i, "number is longer than the limit of %d digits", maxNumberLength)
	}
	p.kind = tNumber
	p.number = numberValue(strings.ReplaceAll(p.src[first:i], "_", ""), base)
	if whole && p.at(i) == 'n' {
		p.kind = tBigInt
		i++
	}
	if c := p.at(i); isAlphanumeric(c) {
		p.failAt(p.start, i+1, "malformed number: expected a space or an operator after it; put text in quotes")
	}
	p.end = i
}

func numberValue(digits string, base int) float64 {
	if base == 10 {
		f, err := strconv.ParseFloat(digits, 64)
		if err == nil || errors.Is(err, strconv.ErrRange) { // out of range is Infinity
			return f
		}
	}
	n, _ := new(big.Int).SetString(digits, base)
	f, _ := n.Float64()
	return f
}
