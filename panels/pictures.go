package panels

import (
	"freegent/app/protocol"
	"freegent/panels/picture"
	"freegent/panels/terminal"
)

// loadImages makes thumbnails of the images that have come into view, one at a
// time, since decoding one can take a hundred megabytes.
func (s *session) loadImages() {
	for _, image := range s.log.WantedImages() {
		s.workers.Go(func() {
			s.decoding.Lock()
			defer s.decoding.Unlock()
			if s.ctx.Err() != nil {
				return
			}
			var thumbnail *picture.Thumbnail
			reply, err := s.conn.Do(s.ctx, protocol.Command{Name: protocol.LoadImage, Text: image.ID})
			if err == nil {
				thumbnail, err = picture.Decode(reply.Data)
			}
			s.Post(func() { s.log.SetImage(image.ID, thumbnail, err) })
		})
	}
}

// placements returns the pictures' places on the screen, for a log shown in
// an area that may cover its last rows.
func (w *window) placements(log terminal.Area) (places []picture.Placement) {
	for _, place := range w.log.Placements() {
		place.Below = max(place.Below, place.Y+place.Rows-place.Above-log.Height)
		if place.Above+place.Below < place.Rows {
			place.X, place.Y = place.X+log.X, place.Y+log.Y
			places = append(places, place)
		}
	}
	return places
}

// show puts a frame's text on the screen, and its pictures over that.
func (s *screen) show(f frame) {
	if s.painter.NeedsRepaint(f.pictures) {
		s.terminal.Repaint()
	}
	if s.terminal.Fresh() {
		s.dropPictures()
		s.painter.CellWidth, s.painter.CellHeight = s.terminal.CellSize()
	}
	s.terminal.Show(f.areas)
	s.terminal.Send(string(s.painter.Paint(f.pictures)))
}

// dropPictures frees the terminal's images, before it is wiped, lent or left.
func (s *screen) dropPictures() { s.terminal.Send(string(s.painter.Reset())) }
