package standin

import (
	"bytes"
	"net/http"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/html"
)

// InHeader recognises the challenges that say so in a header.
func InHeader(header http.Header) *record.Failure {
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
	return record.Fail(record.ReasonBotWall, "A bot check by %s came in place of the page.", vendor)
}

// Refusal names a reply whose status is not a success. The page, with its border drawn, is nil unless it is HTML.
func Refusal(status int, body []byte, page *html.Page) *record.Failure {
	if failure := wallInBody(body, page); failure != nil {
		return failure
	}
	reason := record.ReasonHTTPStatus
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		reason = record.ReasonAccessDenied
	case http.StatusNotFound, http.StatusGone:
		reason = record.ReasonNotFound
	case http.StatusTooManyRequests:
		reason = record.ReasonRateLimited
	}
	if text := http.StatusText(status); text != "" {
		return record.Fail(reason, "The server answered %d %s.", status, text)
	}
	return record.Fail(reason, "The server answered with status %d.", status)
}

func wallInBody(body []byte, page *html.Page) *record.Failure {
	if page == nil {
		return vendorWall(body[:min(len(body), 4096)])
	}
	if n := noticeOf(page, ""); n != nil {
		return n.wall(body, true)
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
