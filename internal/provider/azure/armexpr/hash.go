package armexpr

import (
	"crypto/sha1" //nolint:gosec // version 5 UUIDs are defined by SHA-1
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
)

// guid is a version 5 UUID in ARM's namespace, 11fb06fb-712d-4ddd-98c7-e71bbd588830.
func guid(text string) string {
	const namespace = "\x11\xfb\x06\xfb\x71\x2d\x4d\xdd\x98\xc7\xe7\x1b\xbd\x58\x88\x30"
	b := sha1.Sum([]byte(namespace + text)) //nolint:gosec // see the import
	b[6] = b[6]&0x0f | 0x50                 // version 5
	b[8] = b[8]&0x3f | 0x80                 // the variant of RFC 4122
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

// uniqueString is a 64-bit MurmurHash3 in two 32-bit lanes, written in base 32.
func uniqueString(text string) string {
	const c1, c2 = 0x239b961b, 0xab0e9789
	var low, high uint32
	for rest := text; rest != ""; {
		var block [8]byte
		n := copy(block[:], rest)
		rest = rest[n:]
		lowKey := bits.RotateLeft32(binary.LittleEndian.Uint32(block[:4])*c1, 15) * c2
		highKey := bits.RotateLeft32(binary.LittleEndian.Uint32(block[4:])*c2, 17) * c1
		if n < len(block) {
			low = low ^ lowKey
			high = high ^ highKey
			break
		}
		low = (bits.RotateLeft32(low^lowKey, 19)+high)*5 + 0x561ccd1b
		high = (bits.RotateLeft32(high^highKey, 13)+low)*5 + 0x0bcaa747
	}
	low, high = intermix(low^uint32(len(text)), high^uint32(len(text)))
	low, high = intermix(avalanche(low), avalanche(high))
	sum := binary.BigEndian.AppendUint64(nil, uint64(high)<<32|uint64(low))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum)[:13])
}

func intermix(low, high uint32) (uint32, uint32) { return low + high, low + 2*high }

func avalanche(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
