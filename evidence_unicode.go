// One spelling for text that Unicode can write in two ways.
//
// A Mac often stores é as e and an accent, while a model writes it as one character. This is
// Unicode's decomposition (NFD) for Latin, modern Greek, Cyrillic, Arabic, kana and Hangul.

package main

import (
	"strings"
	"sync"
	"unicode/utf8"
)

func decompose(text string) string {
	if isOnlyASCII(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		writeDecomposed(&b, r)
	}
	return b.String()
}

func isOnlyASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func writeDecomposed(b *strings.Builder, r rune) {
	// A Hangul syllable's number is made of those of its initial, its vowel and its final, if any.
	const firstSyllable, lastSyllable, vowels, finals = 0xAC00, 0xD7A3, 21, 28
	const initialBase, vowelBase, finalBase = 0x1100, 0x1161, 0x11A7

	parts, composed := decompositions()[r]
	switch {
	case composed:
		writeDecomposed(b, parts.base)
		b.WriteRune(parts.mark)
	case firstSyllable <= r && r <= lastSyllable:
		n := r - firstSyllable
		b.WriteRune(initialBase + n/finals/vowels)
		b.WriteRune(vowelBase + n/finals%vowels)
		if n%finals > 0 {
			b.WriteRune(finalBase + n%finals)
		}
	default:
		b.WriteRune(r)
	}
}

type markedLetter struct{ base, mark rune }

var decompositions = sync.OnceValue(func() map[rune]markedLetter {
	all := map[rune]markedLetter{}
	for mark, list := range lettersByMark {
		letters := []rune(list)
		for i := 0; i < len(letters); i += 2 {
			all[letters[i]] = markedLetter{letters[i+1], mark}
		}
	}
	return all
})

// lettersByMark gives each letter with a combining mark, followed by the same letter without it.
var lettersByMark = map[rune]string{
	'\u0300': "ÀAÈEÌIÒOÙUàaèeìiòoùuǛÜǜüǸNǹnЀЕЍИѐеѝиḔĒḕēṐŌṑōẀWẁwẦÂầâẰĂằăỀÊềêỒÔồôỜƠờơỪƯừưỲYỳy",
	'\u0301': "ÁAÉEÍIÓOÚUÝYáaéeíióoúuýyĆCćcĹLĺlŃNńnŔRŕrŚSśsŹZźzǗÜǘüǴGǵgǺÅǻåǼÆǽæǾØǿøΆΑΈΕΉΗΊΙΌΟΎΥΏΩΐϊάαέεήηίι" +
		"ΰϋόούυώωϓϒЃГЌКѓгќкḈÇḉçḖĒḗēḮÏḯïḰKḱkḾMḿmṌÕṍõṒŌṓōṔPṕpṸŨṹũẂWẃwẤÂấâẮĂắăẾÊếêỐÔốôỚƠớơỨƯứư",
	'\u0302': "ÂAÊEÎIÔOÛUâaêeîiôoûuĈCĉcĜGĝgĤHĥhĴJĵjŜSŝsŴWŵwŶYŷyẐZẑzẬẠậạỆẸệẹỘỌộọ",
	'\u0303': "ÃAÑNÕOãañnõoĨIĩiŨUũuṼVṽvẪÂẫâẴĂẵăẼEẽeỄÊễêỖÔỗôỠƠỡơỮƯữưỸYỹy",
	'\u0304': "ĀAāaĒEēeĪIīiŌOōoŪUūuǕÜǖüǞÄǟäǠȦǡȧǢÆǣæǬǪǭǫȪÖȫöȬÕȭõȰȮȱȯȲYȳyӢИӣиӮУӯуḠGḡgḸḶḹḷṜṚṝṛ",
	'\u0306': "ĂAăaĔEĕeĞGğgĬIĭiŎOŏoŬUŭuЎУЙИйиўуӁЖӂжӐАӑаӖЕӗеḜȨḝȩẶẠặạ",
	'\u0307': "ĊCċcĖEėeĠGġgİIŻZżzȦAȧaȮOȯoḂBḃbḊDḋdḞFḟfḢHḣhṀMṁmṄNṅnṖPṗpṘRṙrṠSṡsṤŚṥśṦŠṧšṨṢṩṣṪTṫtẆWẇwẊXẋxẎYẏyẛſ",
	'\u0308': "ÄAËEÏIÖOÜUäaëeïiöoüuÿyŸYΪΙΫΥϊιϋυϔϒЁЕЇІёеїіӒАӓаӚӘӛәӜЖӝжӞЗӟзӤИӥиӦОӧоӪӨӫөӬЭӭэӰУӱуӴЧӵчӸЫӹыḦHḧhṎÕ" +
		"ṏõṺŪṻūẄWẅwẌXẍxẗt",
	'\u0309': "ẢAảaẨÂẩâẲĂẳăẺEẻeỂÊểêỈIỉiỎOỏoỔÔổôỞƠởơỦUủuỬƯửưỶYỷy",
	'\u030A': "ÅAåaŮUůuẘwẙy",
	'\u030B': "ŐOőoŰUűuӲУӳу",
	'\u030C': "ČCčcĎDďdĚEěeĽLľlŇNňnŘRřrŠSšsŤTťtŽZžzǍAǎaǏIǐiǑOǒoǓUǔuǙÜǚüǦGǧgǨKǩkǮƷǯʒǰjȞHȟh",
	'\u030F': "ȀAȁaȄEȅeȈIȉiȌOȍoȐRȑrȔUȕuѶѴѷѵ",
	'\u0311': "ȂAȃaȆEȇeȊIȋiȎOȏoȒRȓrȖUȗu",
	'\u031B': "ƠOơoƯUưu",
	'\u0323': "ḄBḅbḌDḍdḤHḥhḲKḳkḶLḷlṂMṃmṆNṇnṚRṛrṢSṣsṬTṭtṾVṿvẈWẉwẒZẓzẠAạaẸEẹeỊIịiỌOọoỢƠợơỤUụuỰƯựưỴYỵy",
	'\u0324': "ṲUṳu",
	'\u0325': "ḀAḁa",
	'\u0326': "ȘSșsȚTțt",
	'\u0327': "ÇCçcĢGģgĶKķkĻLļlŅNņnŖRŗrŞSşsŢTţtȨEȩeḐDḑdḨHḩh",
	'\u0328': "ĄAąaĘEęeĮIįiŲUųuǪOǫo",
	'\u032D': "ḒDḓdḘEḙeḼLḽlṊNṋnṰTṱtṶUṷu",
	'\u032E': "ḪHḫh",
	'\u0330': "ḚEḛeḬIḭiṴUṵu",
	'\u0331': "ḆBḇbḎDḏdḴKḵkḺLḻlṈNṉnṞRṟrṮTṯtẔZẕzẖh",
	'\u0653': "\u0622\u0627",
	'\u0654': "\u0623\u0627\u0624\u0648\u0626\u064A\u06C0\u06D5\u06C2\u06C1\u06D3\u06D2",
	'\u0655': "\u0625\u0627",
	'\u3099': "がかぎきぐくげけごこざさじしずすぜせぞそだたぢちづつでてどとばはびひぶふべへぼほゔうゞゝガカギキ" +
		"グクゲケゴコザサジシズスゼセゾソダタヂチヅツデテドトバハビヒブフベヘボホヴウヷワヸヰヹヱヺヲヾヽ",
	'\u309A': "ぱはぴひぷふぺへぽほパハピヒプフペヘポホ",
}
