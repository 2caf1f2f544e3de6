package extract

import (
	"bytes"
	"context"
	"net/http"

	"fineprint.example/fineprint/internal/record"
)

// wallInHeader recognises the challenges that say so in a header.
func wallInHeader(header http.Header) *record.Failure {
	switch {
	case header.Get("Cf-Mitigated") == "challenge":
		return botWall("Cloudflare")
	case header.Get("X-Amzn-Waf-Action") == "challenge", header.Get("X-Amzn-Waf-Action") == "captcha":
		return botWall("AWS WAF")
	case header.Get("X-Vercel-Mitigated") == "challenge":
		return botWall("Vercel")
	case header.Get("Sg-Captcha") == "challenge":
		return botWall("SiteGround")
	}
	return nil
}

func botWall(vendor string) *record.Failure {
	return fail(record.ReasonBotWall, "A bot check by %s came in place of the page.", vendor)
}

// refusal names a reply whose status is not a success.
func refusal(ctx context.Context, resp *record.Response, media media) *record.Failure {
	if failure := wallInBody(ctx, resp, media); failure != nil {
		return failure
	}
	reason := record.ReasonHTTPStatus
	switch resp.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		reason = record.ReasonAccessDenied
	case http.StatusNotFound, http.StatusGone:
		reason = record.ReasonNotFound
	case http.StatusTooManyRequests:
		reason = record.ReasonRateLimited
	}
	if text := http.StatusText(resp.Status); text != "" {
		return fail(reason, "The server answered %d %s.", resp.Status, text)
	}
	return fail(reason, "The server answered with status %d.", resp.Status)
}

func wallInBody(ctx context.Context, resp *record.Response, media media) *record.Failure {
	body := decode(resp, media.format)
	if media.format != formatHTML {
		return vendorWall(body[:min(len(body), 4096)])
	}
	p, failure := loadPage(ctx, body, false)
	if failure != nil {
		return nil
	}
	defer p.release()
	p.markChrome(0)
	if n := p.notice(); n != nil {
		return n.wall(body)
	}
	return nil
}

func vendorWall(body []byte) *record.Failure {
	for _, wall := range wallMarks {
		if bytes.Contains(body, []byte(wall.mark)) {
			return botWall(wall.vendor)
		}
	}
	return nil
}
