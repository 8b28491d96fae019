// Package picture makes thumbnails, and the escape sequences that show them in
// terminals that speak the kitty or the iTerm2 graphics protocol.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers the format
	_ "image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp"
)

// The most that a thumbnail takes of the screen.
const (
	MaxColumns = 60
	MaxRows    = 20
)

const (
	maxBytes  = 32 << 20
	maxPixels = 25_000_000
	// The size of a cell in pixels, as near as most fonts come.
	cellWidth, cellHeight = 10, 20
)

// Thumbnail is a small still copy of an image.
type Thumbnail struct {
	// Original is the size of the image that it was made from.
	Original image.Point
	size     image.Point
	png      []byte
}

// Decode makes the thumbnail of a PNG, JPEG, GIF or WebP image. It can take a
// second, so it is not for the screen's goroutine.
func Decode(data []byte) (*Thumbnail, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil || config.Width < 1 || config.Height < 1:
		return nil, errors.New("not a readable PNG, JPEG, GIF or WebP image")
	case len(data) > maxBytes:
		return nil, fmt.Errorf("too large to show (%d MiB)", len(data)>>20)
	case config.Width > maxPixels/config.Height:
		return nil, fmt.Errorf("too large to show (%d×%d)", config.Width, config.Height)
	}
	source, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("damaged image: %w", err)
	}
	if source.Bounds().Empty() {
		return nil, errors.New("damaged image: its first frame is empty")
	}
	thumbnail := &Thumbnail{Original: image.Pt(config.Width, config.Height)}
	thumbnail.size = shrink(source.Bounds().Size(), MaxColumns*cellWidth, MaxRows*cellHeight)
	// The smooth scaler needs time and memory in step with its source, so a rough one goes first.
	if rough := thumbnail.size.Mul(3); source.Bounds().Dx() > rough.X || source.Bounds().Dy() > rough.Y {
		source = scale(draw.ApproxBiLinear, source, rough)
	}
	small := scale(draw.BiLinear, source, thumbnail.size)
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, small); err != nil {
		return nil, err
	}
	thumbnail.png = encoded.Bytes()
	return thumbnail, nil
}

func scale(scaler draw.Scaler, source image.Image, size image.Point) image.Image {
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	scaler.Scale(scaled, scaled.Bounds(), source, source.Bounds(), draw.Src, nil)
	return scaled
}

// Cells returns the columns and rows that the thumbnail takes within the given ones.
func (t *Thumbnail) Cells(columns, rows int) (int, int) {
	size := shrink(t.size, max(columns, 1)*cellWidth, max(rows, 1)*cellHeight)
	return (size.X + cellWidth - 1) / cellWidth, (size.Y + cellHeight - 1) / cellHeight
}

// shrink fits a size within bounds, in proportion, and never enlarges it.
func shrink(size image.Point, width, height int) image.Point {
	if size.X > width {
		size = image.Pt(width, max(size.Y*width/size.X, 1))
	}
	if size.Y > height {
		size = image.Pt(max(size.X*height/size.Y, 1), height)
	}
	return size
}
