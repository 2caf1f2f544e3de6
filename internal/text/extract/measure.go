package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteWeight counts a visible ASCII character in its low half and a digit in its high half, with no branch to guess.
var byteWeight = func() (weight [256]uint64) {
	for c := '!'; c <= '~'; c++ {
		weight[c] = 1
	}
	for c := '0'; c <= '9'; c++ {
		weight[c] += 1 << 32
	}
	return weight
}()

// measure returns the length of a piece of text and what it holds. Spaces and combining accents do not count, so
// that no way of wrapping or composing it does; an ideograph counts as the three letters that it is worth.
func measure(text string) (chars int32, holds content) {
	var sum uint64
	for i := 0; i < len(text); i++ {
		sum += byteWeight[text[i]]
		if text[i] < utf8.RuneSelf {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size - 1
		switch {
		case r == 0xA0, r == 0xAD, r >= 0x300 && r < 0x370, r >= 0x2000 && r <= 0x200F, r == 0x202F:
		case r >= 0x3040 && r < 0xD7B0:
			sum += 3
		case r == '©':
			sum++
			holds |= hasCopyright
		case r >= 0x660 && unicode.IsDigit(r):
			sum += byteWeight['0']
		default:
			sum++
		}
	}
	if chars = int32(sum); sum>>32 != 0 {
		holds |= hasDigit
	}
	if holds&hasDigit != 0 && holdsPrice(text) {
		holds |= hasPrice
	} else if chars > 0 && chars <= 12 && startsWithCurrency(strings.TrimSpace(text)) {
		holds |= hasCurrency
	}
	return chars, holds
}

// holdsPrice reports whether text has a number beside a currency or per cent sign, or one written like 9,90.
func holdsPrice(text string) bool {
	for {
		start := indexDigit(text)
		if start < 0 {
			return false
		}
		rest := strings.TrimLeftFunc(text[start:], func(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ',' })
		number := strings.TrimRight(text[start:len(text)-len(rest)], ".,")
		whole := len(number) < len(text)-len(rest)-start && (strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "–")) // 49,–
		if whole || hasCents(number) || endsWithCurrency(strings.TrimRightFunc(text[:start], unicode.IsSpace)) ||
			startsWithCurrency(strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '-' || r == '–' })) {
			return true
		}
		text = rest
	}
}

func indexDigit(text string) int {
	const firstArabicByte = 0xD9 // no digits but ASCII's come before that script
	for i := range len(text) {
		if c := text[i]; c-'0' <= 9 {
			return i
		} else if c >= firstArabicByte {
			if r, _ := utf8.DecodeRuneInString(text[i:]); unicode.IsDigit(r) {
				return i
			}
		}
	}
	return -1
}

// hasCents tells 9,90 and 1.299,00 from dates and version numbers.
func hasCents(number string) bool {
	point := len(number) - 3
	return point > 0 && !isDigit(number[point]) && number[point] < utf8.RuneSelf && strings.IndexByte(number, number[point]) == point
}

func startsWithCurrency(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isCurrencySign(first) || isCurrencyWord(text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter))])
}

func endsWithCurrency(text string) bool {
	text = strings.TrimSuffix(text, ".")
	last, _ := utf8.DecodeLastRuneInString(text)
	return isCurrencySign(last) || isCurrencyWord(text[len(strings.TrimRightFunc(text, unicode.IsLetter)):])
}

func isCurrencySign(r rune) bool {
	return r == '$' || r == '%' || r >= utf8.RuneSelf && (unicode.Is(unicode.Sc, r) || strings.ContainsRune("円元원％٪", r))
}

func isCurrencyWord(word string) bool {
	switch word {
	case "AED", "ARS", "AUD", "BDT", "BGN", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP", "EUR", "GBP",
		"GHS", "HKD", "HUF", "IDR", "ILS", "INR", "ISK", "JPY", "KES", "KRW", "MAD", "MXN", "MYR", "NGN", "NOK", "NZD",
		"PEN", "PHP", "PKR", "PLN", "QAR", "RMB", "RON", "RSD", "RUB", "SAR", "SEK", "SGD", "THB", "TRY", "TWD", "TZS",
		"UAH", "UGX", "USD", "VND", "XAF", "XOF", "ZAR", "FCFA",
		"Eur", "eur", "Euro", "euro", "Euros", "euros", "dollar", "dollars", "pound", "pounds", "pesos", "cent", "cents",
		"Cent", "ct", "kr", "Kr", "zł", "Kč", "Ft", "lei", "Fr", "TL", "KSh", "Ksh", "KSH", "Kshs", "Rs", "Rp", "RM", "R",
		"đ", "лв", "руб", "грн", "ريال", "درهم", "جنيه", "บาท":
		return true
	}
	return false
}

// holdsYear reports whether text has a number from 1900 to 2099.
func holdsYear(text string) bool {
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(number) == 4 && (number[:2] == "19" || number[:2] == "20") {
			return true
		}
	}
	return false
}
