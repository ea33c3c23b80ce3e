// Package ballast keeps the garbage collector still while other packages are initialised. It imports nothing,
// so it comes before them all, which package heap cannot. Its memory is never touched, and so never resident.
package ballast

// Size is somewhat more than the SDKs allocate before main.
const Size = 12 << 20

// Weight doubles as room: after the collection that making it starts, the next is due at twice its size.
var Weight []byte

func init() { Weight = make([]byte, Size) }
