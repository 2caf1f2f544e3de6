package standin

// The signs by which a short page is known to stand in for another. Phrases are in the form of lines.Words: lower
// case, with a space for each run of punctuation.

// wallMarks occur in the source of a vendor's challenge or block page. Some are also added to every page that the
// vendor protects.
var wallMarks = []struct{ mark, vendor string }{
	{"_cf_chl_opt", "Cloudflare"},
	{"cf-browser-verification", "Cloudflare"},
	{`data-translate="block_headline"`, "Cloudflare"},
	{"sec-cpt-if", "Akamai"},
	{"sec-if-cpt-container", "Akamai"},
	{"errors.edgesuite.net", "Akamai"},
	{"errors&#46;edgesuite&#46;net", "Akamai"},
	{"captcha-delivery.com", "DataDome"},
	{"px-captcha", "HUMAN"},
	{"Incapsula incident ID", "Imperva"},
	{"_Incapsula_Resource?SWUDNSAI", "Imperva"},
	{"_Incapsula_Resource?CWUDNSAI", "Imperva"},
	{"window.gokuProps", "AWS WAF"},
	{"/.well-known/sgcaptcha", "SiteGround"},
	{"sucuri_cloudproxy_js", "Sucuri"},
	{"Sucuri WebSite Firewall", "Sucuri"},
	{"/.well-known/ddos-guard/js-challenge", "DDoS-Guard"},
	{"anubis_challenge", "Anubis"},
	{"window.KPSDK={}", "Kasada"},
	{`window["bobcmn"]`, "F5"},
	{"The requested URL was rejected. Please consult with your administrator", "F5"},
	{"validate.perfdrive.com", "Radware"},
	{"/_fs-ch-", "Fastly"},
	{"Vercel Security Checkpoint", "Vercel"},
}

// checkWords are those in which a vendor's page explains itself.
var checkWords = []string{
	"your browser", "your connection", "your request", "human", "robot", "bot", "bots", "captcha", "verify", "verifying", "verification",
	"automated", "blocked", "denied", "rejected", "security check", "firewall", "ddos", "ray id", "incident id", "support id",
	"enable javascript", "checking", "unblock", "permission to access",
}

var wallPhrases = []string{
	"checking your browser", "checking your connection", "checking if the site connection is secure",
	"verify you are human", "verify you are a human", "verify that you are human", "verifying you are human",
	"confirm you are human", "confirm you are a human", "prove you are human", "are you a robot", "are you human",
	"are you a human", "not a robot", "not a bot", "robot or human", "pardon our interruption", "unusual traffic",
	"you have been blocked", "access to this page has been denied", "enable javascript and cookies to continue",
	"complete the security check", "challenge validation", "human verification", "bot verification",
	"dass sie ein mensch sind", "kein roboter", "que vous êtes humain", "que vous êtes un humain", "pas un robot",
	"que eres humano", "no eres un robot", "non sei un robot", "não é um robô", "вы не робот", "人机验证", "ロボットではありません",
}

var wallHeadlines = []string{
	"just a moment", "one moment please", "one more step", "attention required", "security check", "robot check", "captcha",
	"client challenge", "ddos guard", "nur einen moment", "un instant", "un momento",
}

var maintenancePhrases = []string{
	"down for maintenance", "under maintenance", "undergoing maintenance", "undergoing scheduled maintenance",
	"for scheduled maintenance", "performing maintenance", "performing scheduled maintenance", "maintenance in progress",
	"be back soon", "be back shortly", "be right back", "temporarily unavailable", "temporarily offline", "offline page",
	"under construction", "wegen wartungsarbeiten", "bald wieder da", "gleich wieder da", "vorübergehend nicht erreichbar",
	"vorübergehend nicht verfügbar", "en maintenance", "maintenance en cours", "temporairement indisponible",
	"en mantenimiento", "in manutenzione", "em manutenção", "in onderhoud", "przerwa techniczna", "технические работы",
	"メンテナンス中", "维护中",
}

var maintenanceHeadlines = []string{
	"maintenance", "maintenance mode", "site maintenance", "scheduled maintenance", "offline", "site offline",
	"wartungsarbeiten", "wartungsmodus", "mantenimiento", "manutenzione", "manutenção", "onderhoud",
}

var errorPhrases = []string{
	"page not found", "404 not found", "page cannot be found", "page can t be found", "page could not be found",
	"page does not exist", "page doesn t exist", "page no longer exists", "can t find that page",
	"can t find the page", "couldn t find that page", "couldn t find the page", "looking for doesn t exist",
	"looking for does not exist", "internal server error", "502 bad gateway", "503 service unavailable",
	"403 forbidden", "application error", "server error in", "fatal error uncaught", "parse error syntax error",
	"traceback most recent call last", "error establishing a database connection", "critical error on this website",
	"whitelabel error page", "account has been suspended", "domain is for sale", "domain may be for sale",
	"domain has expired", "domain is parked", "welcome to nginx", "default web site page",
	"not available in your country", "not available in your region", "seite nicht gefunden",
	"seite wurde nicht gefunden", "seite konnte nicht gefunden", "page introuvable", "page non trouvée",
	"página no encontrada", "pagina non trovata", "página não encontrada", "pagina niet gevonden",
	"nie znaleziono strony", "stránka nenalezena", "stránka sa nenašla", "sidan hittades inte", "sayfa bulunamadı",
	"страница не найдена", "ページが見つかりません", "页面不存在", "页面未找到", "페이지를 찾을 수 없습니다",
}

// mishapPhrases report an error and name no cause.
var mishapPhrases = []string{
	"something went wrong", "something s gone wrong", "an error occurred", "an error has occurred", "unexpected error",
	"ein fehler ist aufgetreten", "ist ein fehler aufgetreten", "une erreur est survenue", "une erreur s est produite",
	"se ha producido un error", "algo salió mal", "si è verificato un errore", "ocorreu um erro",
}

var errorHeadlines = []string{
	"error", "oops", "not found", "forbidden", "unauthorized", "access denied", "bad gateway", "bad request", "server error",
	"database error", "service unavailable", "gateway timeout", "too many requests", "rate limit exceeded", "404", "500",
	"error 403", "error 404", "error 500", "error 502", "error 503", "404 error", "500 error",
	"fehler", "fehler 404", "erreur", "erreur 404", "errore", "erro", "ошибка",
}

// loginPhrases count only beside a password field, loginDemands also without one.
var (
	loginPhrases = []string{
		"login", "log in", "log on", "sign in", "signin", "welcome back", "password protected", "protected", "anmelden",
		"anmeldung", "einloggen", "connexion", "se connecter", "connectez vous", "iniciar sesión", "inicia sesión", "accedi",
		"entrar", "inloggen", "logowanie", "zaloguj", "přihlášení", "prihlásenie", "logga in", "вход", "войти", "ログイン", "登录", "로그인",
	}
	loginDemands = []string{
		"sign in to continue", "log in to continue", "login to continue", "sign in to your account", "log in to your account",
		"login required", "must be logged in", "session has expired", "bitte melden sie sich an", "veuillez vous connecter",
	}
)

var scriptPhrases = []string{
	"enable javascript", "requires javascript", "javascript is required", "javascript is disabled", "turn on javascript",
	"javascript aktivieren", "aktivieren sie javascript", "activer javascript", "activez javascript", "habilita javascript",
}

// noticeWords are how a notice apologises, and asks for patience or another try.
var noticeWords = []string{
	" sorry ", " apologi", " try again ", " patience ", " check back ", " be back ", " your browser ", " your connection ",
	" ray id ", " t have permission ", " entschuldig", " später ", " réessayer ", " désolé", " disculp", " más tarde ",
}

// discussionWords show that a headline explains an error, as a help page does, and does not report one.
var discussionWords = []string{"how to", "what to do", "if", "why", "when", "means", "fix", "troubleshooting", "handling", "errors"}
