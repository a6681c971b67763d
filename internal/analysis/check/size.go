package check

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
)

// ParseSize reads a number of bytes: 4096, 4MiB (powers of 1024) or 4MB (powers of 1000), in any case.
// A fraction such as 1.5GiB is rounded down to whole bytes.
func ParseSize(text string) (int64, *diag.Error) {
	unit := strings.TrimLeft(strings.TrimSpace(text), "0123456789._")
	digits := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(text), unit), "_", "")
	const mostDigits = 40
	size, isNumber := new(big.Rat), false
	if len(digits) <= mostDigits {
		_, isNumber = size.SetString(digits)
	}
	factor, isUnit := bytesIn(strings.ToLower(strings.TrimSpace(unit)))
	if !isNumber || !isUnit || factor == 1 && !size.IsInt() {
		return 0, diag.Errorf(diag.Syntax, "%q is no size", diag.Clip(text)).WithHint("write whole bytes, or a unit as in 4MiB or 4MB")
	}
	size.Mul(size, big.NewRat(factor, 1))
	bytes := new(big.Int).Quo(size.Num(), size.Denom())
	if !bytes.IsInt64() {
		return 0, diag.Errorf(diag.Limit, "%s does not fit in 64 bits", diag.Clip(text))
	}
	return bytes.Int64(), nil
}

func bytesIn(unit string) (int64, bool) {
	if unit == "" || unit == "b" || unit == "byte" || unit == "bytes" {
		return 1, true
	}
	binary, decimal := int64(1), int64(1)
	for _, prefix := range "kmgtpe" {
		binary, decimal = binary*1024, decimal*1000
		switch unit {
		case string(prefix) + "ib":
			return binary, true
		case string(prefix) + "b":
			return decimal, true
		}
	}
	return 0, false
}

// exactBytes writes a size without rounding it, so that a limit and what passed it never read alike.
func exactBytes(size dim.Dim) string {
	n, known := size.Int()
	if !known {
		return size.String() + " bytes"
	}
	short := diag.Bytes(n)
	if back, err := ParseSize(short); n < 0 || err == nil && back == n {
		return short
	}
	return strconv.FormatInt(n, 10) + " B (about " + short + ")"
}
