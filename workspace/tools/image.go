package tools

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	_ "image/gif" // registers the format
	"image/jpeg"
	"image/png"
	"net/http"
	"os"
	"slices"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the format
)

const (
	maxImageFile   = 32 << 20
	maxImagePixels = 50_000_000
	// The strictest vendor takes 2,000 pixels a side in a long chat, and 5 MB once in base64.
	maxImageSide  = 2000
	maxImageBytes = 3_700_000
)

// IsImage tells from the start of some data whether NewImage knows its format.
func IsImage(start []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(start))
}

func readImage(file *os.File, size int64, name string) (Result, error) {
	if size > maxImageFile {
		return Result{}, fmt.Errorf("is an image of %s, and the limit is %s", ByteSize(size), ByteSize(maxImageFile))
	}
	data, err := readAll(file, size, maxImageFile)
	if err != nil {
		return Result{}, err
	}
	picture, err := NewImage(name, data)
	if err != nil {
		return Result{}, fmt.Errorf("can't be shown: %w", err)
	}
	return Result{Text: fmt.Sprintf("%s is an image (%s).", name, ByteSize(size)), Images: []Image{picture}}, nil
}

// NewImage makes data fit for any model that sees. An image that a vendor
// refuses would fail every later request of the session, so a damaged one is
// an error here, and a large or animated one is redrawn.
func NewImage(name string, data []byte) (Image, error) {
	data = withoutDamagedExtras(data)
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Image{}, fmt.Errorf("not a sound PNG, JPEG, GIF or WebP image (%w)", err)
	}
	if pixels := size.Width * size.Height; pixels == 0 || pixels > maxImagePixels {
		return Image{}, fmt.Errorf("an image must have 1 to %d million pixels, not %d×%d", maxImagePixels/1_000_000, size.Width, size.Height)
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Image{}, fmt.Errorf("the image is damaged (%w)", err)
	}
	longest := max(size.Width, size.Height)
	animated := format == "gif" && bytes.Contains(data, []byte("NETSCAPE2.0"))
	if longest <= maxImageSide && len(data) <= maxImageBytes && !animated {
		return Image{Name: name, MIME: "image/" + format, Data: data}, nil
	}

	side := min(longest, maxImageSide)
	scaled := image.NewRGBA(image.Rect(0, 0, max(1, size.Width*side/longest), max(1, size.Height*side/longest)))
	draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Over, nil)
	var encoded bytes.Buffer
	if format != "jpeg" && png.Encode(&encoded, scaled) == nil && encoded.Len() <= maxImageBytes {
		return Image{Name: name, MIME: "image/png", Data: encoded.Bytes()}, nil
	}
	encoded.Reset()
	err = jpeg.Encode(&encoded, scaled, &jpeg.Options{Quality: 80})
	return Image{Name: name, MIME: "image/jpeg", Data: encoded.Bytes()}, err
}

// withoutDamagedExtras drops a PNG's optional chunks whose checksum is wrong.
// Viewers pass over them, so such files are about, but decoders refuse them.
func withoutDamagedExtras(data []byte) []byte {
	const signature, framing = "\x89PNG\r\n\x1a\n", 12
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	sound := append(make([]byte, 0, len(data)), signature...)
	for len(rest) >= framing && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-framing) {
		end := int(binary.BigEndian.Uint32(rest)) + framing
		optional := rest[4] >= 'a'
		if !optional || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			sound = append(sound, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(sound, rest...)
}
