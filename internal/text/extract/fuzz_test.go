package extract

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
)

// FuzzRead checks that no reply makes a parser panic, and that text and margin are in normal form.
func FuzzRead(f *testing.F) {
	types := []string{typeHTML, "text/html", "text/plain", "application/json", "application/xml"}
	for _, seed := range append([]string{shop, strings.Join(soup, ""), "<svg><style>a</style><path d=1 /></svg>"}, contentParts...) {
		f.Add([]byte(seed), uint8(0))
	}
	f.Add([]byte(`{"a":[1.0,"b"]}`), uint8(3))
	f.Add([]byte(`<a b="c"><d/></a>`), uint8(4))
	reader := NewReader("")
	f.Fuzz(func(t *testing.T, body []byte, kind uint8) {
		if strings.Contains(string(body), "%PDF-") {
			t.Skip("the PDF engine is too slow to fuzz")
		}
		resp := reply(types[int(kind)%len(types)], string(body))
		opts := Options{MinChars: 1, ListLinks: true, Rules: record.Rules{Links: kind >= 128}}
		suggestion, failure := reader.Suggest(t.Context(), resp, resp, opts)
		if failure != nil {
			if strings.Contains(failure.Detail, "broke its parser") || failure.Reason == record.ReasonAnchorMissing {
				t.Fatal(failure.Detail)
			}
			return
		}
		text := suggestion.Result.Text + suggestion.Result.Margin
		if !utf8.ValidString(text) || !norm.NFC.IsNormalString(text) || !strings.HasSuffix(text, "\n") ||
			strings.Contains("\n"+text, "\n\n") || strings.Contains(text, " \n") || strings.ContainsAny(text, "\r\x00\x1b\u00a0") {
			t.Fatalf("not in normal form: %q", text)
		}
	})
}

// TestNoMixOfPartsBreaksTheReader reaches rules of the border that the fuzzer seldom spells out.
func TestNoMixOfPartsBreaksTheReader(t *testing.T) {
	parts := slices.Concat(soup, contentParts, []string{longTerms, threeLinks}, strings.Split(`<main>,</main>,<header>,</header>,<footer>,<aside>,`+
		`<h1>,</h1>,<article>,<dialog>,<div class=modal>,<body role=dialog>,<html role=banner>,<label>,<input>,<p>cookies,<button>Accept</button>,`+
		`<td rowspan=3>,<td colspan=2>,<div role=row>,<i role=cell>,<mfrac>,<msup>,<mn>2</mn>,<text>,<time datetime=2026-01-01>,<object data=/a>,`+
		`<iframe srcdoc="<h1>a">,<template id=B></template>,<div id=S>,<img alt=a>,<p hidden>,1 May 2026`, ","))
	rules := []record.Rules{{}, {Select: []string{"td, p, html"}}, {Exclude: []string{"td, h1"}, Links: true}, {From: "25"}}
	random, reader := rand.New(rand.NewPCG(6, 6)), NewReader("")
	for range 3000 {
		var page strings.Builder
		for range 1 + random.IntN(30) {
			page.WriteString(parts[random.IntN(len(parts))])
		}
		opts := Options{MinChars: 1, ListLinks: true, Explain: true, Rules: rules[random.IntN(len(rules))]}
		result, failure := reader.Read(t.Context(), reply(typeHTML, page.String()+"</html>"), opts)
		if said := result.Text + result.Margin; failure != nil && failure.Reason == record.ReasonMalformed || !utf8.ValidString(said) ||
			strings.Contains("\n"+said, "\n\n") {
			t.Fatalf("%q\nreads as %q, %v", strings.ReplaceAll(page.String(), longTerms, "{long}"), said, failure)
		}
	}
}
