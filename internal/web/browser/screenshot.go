package browser

import (
	"context"

	"github.com/chromedp/cdproto/page"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

const maxPictureHeight, windowWidth, windowHeight = 5000, 1366, 900

// Screenshot returns a JPEG of the page at url once it has settled: as wide as a window of 1366 × 900, and as long
// as the page, up to 5,000 pixels. An error page or a wall gives a failure, not a picture.
func (b *Browser) Screenshot(ctx context.Context, url string, settings source.Request) ([]byte, *record.Failure) {
	var picture []byte
	failure := b.visit(ctx, url, settings, forText, func(ctx context.Context, t *tab) error {
		if err := t.load(ctx); err != nil {
			return err
		}
		rendered, err := t.document(ctx)
		if err != nil {
			return err
		}
		err = checkReply(ctx, rendered, record.ReasonBotWall, record.ReasonLoginPage, record.ReasonErrorPage, record.ReasonMaintenancePage)
		if err != nil {
			return err
		}
		height := 0.0
		shot, err := call(ctx, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Format:                page.CaptureScreenshotFormatJpeg,
			Quality:               new(int64(pictureQuality)),
			Clip:                  &page.Viewport{Width: windowWidth, Height: min(max(height, windowHeight), maxPictureHeight), Scale: 1},
			CaptureBeyondViewport: new(true),
		})
		picture = shot.Data
		return err
	})
	if failure != nil {
		return nil, failure
	}
	return picture, nil
}
