package diff

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// word is the part that a token plays beside a number. A word that is not known here is still compared; it is
// only not quoted along with its number.
type word int

const (
	plainWord word = iota
	currencyWord
	percentWord
	unitWord
	monthWord
	weekdayWord
	clockWord
	numberWord
)

var lexicon = sync.OnceValue(func() map[string]word {
	all := map[string]word{}
	for kind, words := range map[word]string{
		currencyWord: `eur usd gbp chf jpy cny inr cad aud nzd sek nok dkk pln czk huf brl mxn zar kes ksh kshs ngn
			aed sgd hkd krw uah euro euros dollar dollars pound pounds cent cents ct kr zł kč ft lei руб грн 円 元 원`,
		percentWord: `% ％ ‰ percent prozent`,
		unitWord: `second seconds sec minute minutes min hour hours h day days week weeks month months year years night nights
			sekunden minuten stunde stunden tag tage tagen werktage werktagen woche wochen monat monate monaten jahr jahre jahren
			secondes heure heures jour jours semaine semaines mois an ans hora horas día días dia dias semana semanas mes meses
			año años ano anos ore giorno giorni settimane mese mesi anno anni uur dag dagen weken maand maanden jaar
			ms kb mb gb tb kib mib gib tib kbps mbps gbps mbit gbit g kg mg lb lbs oz ml cl l mm cm m km miles kw kwh
			user users seat seats request requests points credits million millions billion mio stars`,
		monthWord: `january february march april may june july august september october november december
			jan feb mar apr jun jul aug sep sept oct nov dec januar februar märz mai juni juli oktober dezember okt dez
			janvier février mars avril juin juillet août septembre octobre novembre décembre
			enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
			gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre januari februari maart mei augustus
			janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
			января февраля марта апреля мая июня июля августа сентября октября ноября декабря 年 月 日`,
		weekdayWord: `monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
			montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche
			lunes martes miércoles jueves viernes sábado domingo`,
		clockWord: `am pm uhr`,
	} {
		for w := range strings.FieldsSeq(words) {
			all[w] = kind
		}
	}
	for w := range spelledNumbers() {
		all[w] = numberWord
	}
	return all
})

// spelledNumbers holds the digits for the words in which periods are usually given.
var spelledNumbers = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for entry := range strings.SplitSeq(`1 one, 2 two zwei deux dos, 3 three drei trois tres, 4 four vier quatre cuatro,
		5 five fünf cinq cinco, 6 six sechs seis, 7 seven sieben siete, 8 eight acht huit ocho, 9 nine neun neuf nueve,
		10 ten zehn dix diez, 11 eleven, 12 twelve zwölf douze doce, 13 thirteen, 14 fourteen vierzehn quatorze catorce,
		15 fifteen quinze quince, 16 sixteen, 18 eighteen, 20 twenty vingt, 30 thirty dreißig trente treinta, 40 forty,
		50 fifty, 60 sixty soixante, 70 seventy, 80 eighty, 90 ninety, 100 hundred`, ",") {
		words := strings.Fields(entry)
		for _, w := range words[1:] {
			all[w] = words[0]
		}
	}
	return all
})

func wordKind(token string) word {
	if r, _ := utf8.DecodeRuneInString(token); unicode.Is(unicode.Sc, r) {
		return currencyWord
	}
	return lexicon()[strings.ToLower(token)]
}
