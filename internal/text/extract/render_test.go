package extract

import "testing"

func TestMarkupBecomesLines(t *testing.T) {
	for _, c := range []struct{ name, page, want string }{
		{"blocks", "<h1>Fees</h1>one<p>two<br>three</p><ul><li>four</ul>", "Fees\none\ntwo\nthree\nfour"},
		{"spaces", "<p> 1&nbsp;200&#8239;EUR\n\t&emsp;net&#x3000;</p><p>&nbsp;</p><p>&zwj;</p>", "1 200 EUR net"},
		{"invisible characters", "<p>re&shy;fund&#x200b;able&#xfeff;&lrm; \x1b[0m</p>", "refundable [0m"},
		{"joiner inside a word", "<p>می\u200cشود</p>", "می\u200cشود"},
		{"composed accents", "<p>cafe\u0301 <b>e</b>\u0301</p>", "café é"},
		{"split word", "<p>non<span>refund</span>able €<!-- -->12<!-- -->,<b>50</b></p>", "nonrefundable €12,50"},
		{"split number", `<p><span>In force from March 20</span><span class=b>26</span> on</p>`, "In force from March 2026 on"},
		{"spans of a price row", `<div><span class=n>Basic</span><span class=q>1</span><span class=q>25</span></div>`, "Basic 1 25"},
		{"sign and amount", `<div><span class=sign>€</span><span class=amount>12</span></div>`, "€12"},
		{"buttons", "<div><button>Monthly</button><button>Yearly</button></div>", "Monthly Yearly"},
		{
			"not text", "<p>a<script>b</script><style>c</style><noscript>d</noscript><svg><desc>e</desc></svg><template>f</template><!--g-->" +
				"<iframe>h</iframe><video>i</video></p>", "a",
		},
		{"shadow root", "<x-plan><template shadowrootmode=open><p>9 €</p></template></x-plan>", "9 €"},

		{"s", "<p><s>12</s> 9</p>", "~~12~~ 9"},
		{"del and ins", "<p><del> 12 </del><ins>9</ins></p>", "~~12~~ 9"},
		{"strike in pieces", "<p><strike>a</strike><s><del>b</del></s></p>", "~~ab~~"},
		{"struck by style", `<p><span style="color:red; TEXT-DECORATION-LINE: Line-Through">12</span> 9</p>`, "~~12~~ 9"},
		{"struck by utility", `<p><span class="text-sm line-through">12</span> <span class="hover:line-through">9</span></p>`, "~~12~~ 9"},
		{"struck by name", `<p><span class=oldPrice>12</span> <span class="price old-style">9</span></p>`, "~~12~~ 9"},
		{"not struck", `<p class=click-through>a</p><div class=compare-prices>Our plans and their prices, side by side: <s>12</s> 9</div>`, "a\nOur plans and their prices, side by side: ~~12~~ 9"},
		{"struck by sheet", `<style>p{margin:0}.a .k3,.z{color:red;text-decoration:line-through}</style><p class=a><i class=k3>12</i> 9`, "~~12~~ 9"},
		{"struck blocks", "<del><p>one</p><p>two</p></del>", "~~one~~\n~~two~~"},
		{"struck cell", "<table><tr><td><s>12</s><td><s>9</s></table>", "~~12~~ | ~~9~~"},

		{"superscript", "<p>€7<sup>50</sup> a m<sup>2</sup></p>", "€7^50 a m^2"},
		{"superscript before a digit", "<p>7<sup>50</sup>0 7<sup>5 0</sup></p>", "7^(50)0 7^(5 0)"},
		{"superscript after a space", "<p>free<sup> 1</sup></p>", "free ^1"},
		{"raised by style", `<p>7<span style="vertical-align: super">50</span></p>`, "7^50"},
		{"cents", `<p>7<span class=price-cents>50</span> 7<span class=cents>,50</span></p>`, "7^50 7,50"},
		{"ordinals and signs", "<p>1<sup>st</sup> Acme<sup>®</sup> 9<sup>*</sup></p>", "1st Acme® 9*"},
		{"subscript", "<p>CO<sub>2</sub> 7<sub>50</sub></p>", "CO2 7_50"},
		{"look-alikes of marks", "<p>~~12~~ 7^50 a | b ~5</p><table><tr><td>a | b<td>c</table>", `\~\~12\~\~ 7\^50 a | b ~5` + "\n" + `a \| b | c`},

		{"cells", "<table><caption>Plans</caption><tr><th><th>A<th>B<tr><td>Seats<td><td><p>10<br>20</p></table>", "Plans\n| A | B\nSeats | | 10 20"},
		{"empty last cell and row", "<table><tr><td>a<td><tr><td><td></table>", "a |"},
		{"spanned cells", "<table><tr><td colspan=3>All<tr><td>a<td colspan=2>b</table>", "All\na | b | ←"},
		{"cells by role", "<div role=row><div><span role=rowheader>a</span></div><div role=cell>1</div><div role=cell>25</div></div>", "a | 1 | 25"},
		{"layout table", "<table><tr><td>Menu<td><h1>Fees</h1><p>one</p><p>two</p></table>", "Menu\nFees\none\ntwo"},

		{"numbers", "<ol start=9><li><p>a</p><p>b</p><li>c<ol><li>d</ol><li value=20>e<li>f</ol>", "9. a\nb\n10. c\n1. d\n20. e\n21. f"},
		{"reversed", "<ol reversed><li>a<li>b</ol>", "2. a\n1. b"},
		{"letters", `<ol type=a start=26><li>x<li>y</ol><ol style="list-style-type: upper-roman" start=4><li>z</ol>`, "z. x\naa. y\nIV. z"},
		{"empty item", "<ol><li><li><ol><li>a</ol></ol><p>b", "2. 1. a\nb"},
		{"bullets in numbers", "<ol><li>a<ul><li>b</ul><li>c</ol>", "1. a\nb\n2. c"},

		{
			"hidden", `<main><details><summary>a</summary>b</details><div hidden>c</div><p style="display:none">d<p aria-hidden=true class=d-none>e</p>` +
				"<dialog>f</dialog>", "a\nb\nc\nd\ne\nf",
		},
		{"pre", "<pre>\na:\r\n\t<b>b</b>:  1  \n\n  c</pre>", "a:\n\tb:  1\n  c"},
		{"scrambled address", `<p><a href=/x><span data-cfemail="2a4b6a5204">[email protected]</span></a></p>`, "a@x."},

		{
			"labelled icons", `<table><tr><td>SSO<td><img src=a.png alt=Included><td><svg><title>No</title></svg><td><i aria-label=Soon></i></table>`,
			"SSO | Included | No | Soon",
		},
		{
			"named icons", `<table><tr><td><i class="fa fa-check"></i><td><i class="bi bi-x"></i><td><img src="/i/tick.3f2a.svg">` +
				`<td><svg><use xlink:href="#icon-close"/></svg><td class=yes><td><img src=/i/star.png></table>`,
			"✓ | ✗ | ✓ | ✗ | ✓ | [icon star]",
		},
		{
			"icons in a card", `<ul><li><svg class="lucide lucide-check"></svg>API<li><img alt="Nicht enthalten" src=n.svg>SSO` +
				`<li class=not-included>Audit<li class="feature disabled">SLA</ul>`, "✓ API\nNicht enthalten SSO\n✗ Audit\n✗ SLA",
		},
		{"decoration", `<p><img alt="A smiling team" src=t.jpg>a <a href=/x><i class="fa fa-times"></i><svg aria-label=Arrow></svg>b</a></p>`, "[A smiling team] a b"},
		{"price in a picture", `<a href=/x><img alt="Now 9 € a month" src=t.jpg></a>`, "Now 9 € a month"},
		{"checkboxes", "<table><tr><td><input type=checkbox checked><td><input type=checkbox></table><p><input type=checkbox>a", "[x] | [ ]\na"},

		{"options", "<select><optgroup label=Term><option>1 month: 9 €<option label='1 year: 90 €'></select>", "Term\n1 month: 9 €\n1 year: 90 €"},
		{
			"inputs", `<p>Total<input readonly value="9,90"><input type=submit value=Buy><input type=hidden value=7>` +
				`<input value=1767225600><input value=a1b2c3d4e5f6a7b8c9></p>`, "Total 9,90 Buy",
		},
		{"prices of a switch", `<p><b data-yearly=90 data-monthly=9>9</b> € a month</p>`, "9 € a month\n[monthly: 9, yearly: 90]"},
	} {
		t.Run(c.name, func(t *testing.T) { wantText(t, textOfHTML(t, c.page), c.want+"\n") })
	}
}

func TestPagesThatMeanOtherThingsReadDifferently(t *testing.T) {
	const row = "<table><tr><td>SSO"
	pages := []string{
		"<p>750", "<p>7<sup>50</sup>", "<p>7<sup>5</sup>0", "<p>7<sub>50</sub>", "<p>7^50", `<p>7\^50`, "<p>7 50",
		"<p><s>7</s>50", "<p><s>750</s>", "<p>~~750~~", "<p>\xa35", "<p>\xa55",
		row + "<td>1<td>25", row + "<td>12<td>5", row + "<td>1 | 25", row + "<td>1<td>", row + "<td><td>1", row + "<td colspan=2>1",
		row + `<td><svg><path d="M5 13l4 4L19 7"/></svg>`, row + `<td><svg><path d="M6 18L18 6M6 6l12 12"/></svg>`, row + "<td>",
		row + `<td><span class="icon icon-a"></span>`, row + `<td><span class="icon icon-b"></span>`,
	}
	seen := map[string]string{}
	for _, page := range pages {
		text := textOfHTML(t, page)
		if other, taken := seen[text]; taken {
			t.Errorf("%q and %q both read as %q", other, page, text)
		}
		seen[text] = page
	}
}
