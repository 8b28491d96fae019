package objects

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"
)

// smallBlob is the size below which setting up compression costs more than it saves.
const smallBlob = 1024

var compressors sync.Pool

// appendZlib adds data as a zlib stream. Trees are mostly hashes, and don't shrink.
func appendZlib(to []byte, kind plumbing.ObjectType, data []byte) []byte {
	if len(data) < smallBlob || kind == plumbing.TreeObject && len(data) <= math.MaxUint16 {
		to = append(to, 0x78, 0x01, 1) // the stream's header, and one final block that is stored as it is
		to = binary.LittleEndian.AppendUint16(to, uint16(len(data)))
		to = binary.LittleEndian.AppendUint16(to, ^uint16(len(data)))
		return binary.BigEndian.AppendUint32(append(to, data...), adler32.Checksum(data))
	}
	compressor, _ := compressors.Get().(*zlib.Writer)
	if compressor == nil {
		compressor, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed)
	}
	defer compressors.Put(compressor)
	buffer := bytes.NewBuffer(to)
	compressor.Reset(buffer)
	_, _ = compressor.Write(data) // a bytes.Buffer takes everything
	compressor.Close()
	return buffer.Bytes()
}
