package format

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/x448/float16"
	"golang.org/x/text/encoding/unicode"
)

// four are the points that every readable case holds, unless it says otherwise.
func four() [][3]float64 {
	return [][3]float64{{1.5, -2, 3}, {4, 5.25, -6}, {-7, 8, 9.5}, {10, 0.125, 12}}
}

// rows prints the four points, with a pattern in which X, Y and Z stand for the coordinates and N for the row.
func rows(pattern string) string {
	var b strings.Builder
	for i, p := range [][3]string{{"1.5", "-2", "3"}, {"4", "5.25", "-6"}, {"-7", "8", "9.5"}, {"10", "0.125", "12"}} {
		b.WriteString(strings.NewReplacer("X", p[0], "Y", p[1], "Z", p[2], "N", "0123"[i:i+1]).Replace(pattern))
	}
	return b.String()
}

func little(start string, values ...any) string {
	return string(pack([]byte(start), binary.LittleEndian, values...))
}

func swap(text, from, to string) string { return strings.ReplaceAll(text, from, to) }

func utf16(text string, order unicode.Endianness) string {
	text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return text
}

const (
	textPLY   = "ply\nformat ascii 1.0\n"
	binaryPLY = "ply\nformat binary_little_endian 1.0\n"
	vertexXYZ = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
	oneFace   = "element face 1\nproperty list uchar int vertex_indices\n"
	endPLY    = "end_header\n"
	textSTL   = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 1.5 -2 3\nvertex 4 5.25 -6\nvertex -7 8 9.5\nendloop\nendfacet\nendsolid part\n"
	plainPCD  = "VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 4\nHEIGHT 1\nPOINTS 4\nDATA "
)

type readable struct {
	name, data string
	faces      [][]uint32
	points     [][3]float64 // nil means four
}

// readables holds, by format, the kinds of file that programs and people really write.
func readables() map[string][]readable {
	floats, plain := string(appendFloats(nil, &Shape{Points: four()})), rows("X Y Z\n")
	quad, triangle, three := [][]uint32{{0, 1, 2, 3}}, [][]uint32{{0, 1, 2}}, four()[:3]
	twice, twoTriangles := slices.Concat(three, three), [][]uint32{{0, 1, 2}, {3, 4, 5}}
	nan, inf := math.NaN(), math.Inf(1)
	columns := []float32{1.5, 4, -7, 10, -2, 5.25, 8, 0.125, 3, -6, 9.5, 12}
	var halves []uint16
	var listed, padded string
	for _, p := range four() {
		x, y, z := float32(p[0]), float32(p[1]), float32(p[2])
		halves = append(halves, float16.Fromfloat32(x).Bits(), float16.Fromfloat32(y).Bits(), float16.Fromfloat32(z).Bits())
		listed += little("", x, uint8(2), []int16{7, 7}, y, z, true)
		padded += little("", [3]byte{}, p, uint16(7))
	}
	lineFeed := float64(math.Float32frombits(0x4000000a))
	long := make([][3]float64, 20)
	long[19] = [3]float64{1, 2, 3}
	return map[string][]readable{
		"ply": {
			{"CR line ends", swap(textPLY+vertexXYZ+oneFace+endPLY+plain+"4 0 1 2 3\n", "\n", "\r"), quad, nil},
			{"BOM and capitals", "\ufeff" + strings.ToUpper(textPLY+vertexXYZ+endPLY) + plain, nil, nil},
			{"comment without keyword, blank rows", textPLY + "Created by Würfel\nobj_info a\n" + vertexXYZ + endPLY + "\n" + rows(" X\tY Z \n\n"), nil, nil},
			{"list declared and never written", textPLY + vertexXYZ + "property list uchar int vertex_indices\n" + endPLY + plain, nil, nil},
			{"more values than declared", textPLY + vertexXYZ + oneFace + endPLY + plain + "4 0 1 2 3 9 9", quad, nil},
			{"wrapped records", textPLY + vertexXYZ + "property float nx\n" + oneFace + endPLY + rows("X Y Z\n1\n") + "4\n0 1 2 3\n", quad, nil},
			{"range grid", textPLY + vertexXYZ + "element range_grid 2\nproperty list uchar int vertex_indices\n" + endPLY + plain + "1 0\n0\n", nil, nil},
			{"not finite", swap(textPLY+vertexXYZ, "4", "2") + endPLY + "-nan inf -1.#IND\n1e999 -1.#INF00 nan(ind)", nil, [][3]float64{{nan, inf, nan}, {inf, -inf, nan}}},
			{"CRLF header", swap(binaryPLY+vertexXYZ+endPLY, "\n", "\r\n") + floats, nil, nil},
			{"CRLF after end_header only", binaryPLY + vertexXYZ + "end_header\r\n" + floats, nil, nil},
			{"data starts with LF", little(swap(binaryPLY+vertexXYZ, "4", "1")+endPLY, []float32{float32(lineFeed), 0, 0}), nil, [][3]float64{{lineFeed, 0, 0}}},
			{"data starts with LF after CR", little(swap(swap(binaryPLY+vertexXYZ, "4", "1")+endPLY, "\n", "\r"), []float32{float32(lineFeed), 0, 0}), nil, [][3]float64{{lineFeed, 0, 0}}},
			{"faces first", little(binaryPLY+oneFace+vertexXYZ+endPLY, uint8(4), []int32{0, 1, 2, 3}) + floats, quad, nil},
			{"lists and bool on vertices", binaryPLY + "element vertex 4\nproperty float32 x\nproperty list uint8 int16 views\nproperty float32 y\nproperty float32 z\nproperty bool ok\n" + endPLY + listed, nil, nil},
			{"other elements", little(binaryPLY+vertexXYZ+"element face 0\nelement multi_texture_face 1\nproperty list uchar int vertex_indices\n"+endPLY+floats, uint8(1), int32(9)), nil, nil},
			{"texture list before the indices", little(binaryPLY+vertexXYZ+"element face 1\nproperty list uchar float texcoord\nproperty list uint char vertex_index\nproperty uchar red\n"+endPLY+floats,
				uint8(1), float32(0), uint32(3), []int8{0, 1, 2, 77}), triangle, nil},
			{"strips", little(binaryPLY+vertexXYZ+"element tristrips 1\nproperty list int int vertex_indices\n"+endPLY+floats, []int32{8, 0, 1, 2, 3, -1, 3, 0, 1}), [][]uint32{{0, 1, 2}, {2, 1, 3}, {3, 0, 1}}, nil},
			{"integer coordinates", little(binaryPLY+"element vertex 1\nproperty ushort z\nproperty char y\nproperty int x\n"+endPLY, uint16(65535), int8(-3), int32(-70000)), nil, [][3]float64{{-70000, -3, 65535}}},
			{"no vertices", swap(binaryPLY+vertexXYZ, "4", "0") + endPLY, nil, [][3]float64{}},
		},
		"pcd": {
			{"oldest header", "# .PCD v.5\nCOLUMNS x y z\nPOINTS 4\nDATA ascii\n" + plain, nil, nil},
			{"counts, organised, no POINTS", "FIELDS hist X Y Z\nSIZE 4 4 4 4\nTYPE f f f f\nCOUNT 2 1 1 1\nWIDTH 2\nHEIGHT 2\nDATA ascii\n" + rows("nan 0 X Y Z\r\n"), nil, nil},
			{"padding and doubles", "FIELDS _ x y z _ ring\nSIZE 1 8 8 8 1 2\nTYPE U F F F U U\nCOUNT 3 1 1 1 0 1\nPOINTS 4\nDATA binary\n" + padded + "\x00\x00\x00", nil, nil},
			{"compressed with counts and padding", string(appendLZF([]byte("FIELDS hist x y z _\nSIZE 4 4 4 4 1\nTYPE F F F F U\nCOUNT 3 1 1 1 4\nPOINTS 4\nDATA binary_compressed\n"),
				[]byte(little("", [12]float32{}, columns)))) + "\x00\x00", nil, nil},
		},
		"stl": {
			{"capitals, BOM, CRLF", "\ufeff " + swap(strings.ToUpper(textSTL), "\n", "\r\n"), triangle, three},
			{"several solids", textSTL + "solid empty\nendsolid\n" + textSTL, twoTriangles, twice},
			{"keywords as names", swap(textSTL, "part", "vertex facet end"), triangle, three},
			{"no name, no endsolid", "solid\n" + textSTL[len("solid part\n"):len(textSTL)-len("endsolid part\n")], triangle, three},
			{"spaced end, decimal commas", swap(swap(textSTL, "end", "end "), ".", ","), triangle, three},
			{"broken normals", swap(textSTL, "0 0 1", "-1.#IND00e+000 -nan ****"), triangle, three},
			{"one line", swap(textSTL, "\n", " "), triangle, three},
			{"zeros after the text", textSTL + "\x00\x00\x1a", triangle, three},
			{"empty solid", "solid a\nendsolid a\n", nil, [][3]float64{}},
			{"binary titled solid, spare byte", string(binarySTL("solid part", 1, soup(three))) + "\n", triangle, three},
			{"binary with count zero", string(binarySTL("", 0, soup(twice))), twoTriangles, twice},
			{"binary with count too small", string(binarySTL("", 1, soup(twice))), twoTriangles, twice},
			{"binary padded by a record's size", string(binarySTL("", 1, soup(three))) + strings.Repeat("\x00", 50), triangle, three},
		},
		"obj": {
			{"colours, lines and points", "# a\no b\n" + rows("vn 0 0 1\nv X Y Z 1 0 0\n") + "l 1 2\np 1\nf 1/1/1 2/2/2 3// 4//4 # quad\n", quad, nil},
			{"negative indices", rows("v X Y Z\r\n") + "f -4/-1 -3/-1 -2/-1", triangle, nil},
			{"continued face before its vertices", "f 1 2 \\\n 3 4\n" + rows("v\tX Y Z\n"), quad, nil},
		},
		"off": {
			{"counts glued to the keyword", "OFF4 1 0\n" + plain + "4 0 1 2 3\n", quad, nil},
			{"colours and comments", "# a\nCOFF\n# b\n\n4 1\n" + rows("X Y Z 9 9 9 # c\n") + "3 0 1 2 0.5 0.5 0.5", triangle, nil},
		},
		"npy": {
			{"by column", string(npy("{'descr': '<f4', 'fortran_order': True, 'shape': (4, 3), }", columns)), nil, nil},
			{"batch of one, half floats", string(npy("{'descr': '<f2', 'fortran_order': False, 'shape': (1, 4, 3), }", halves)), nil, nil},
			{"more columns, big-endian", string(npy("{'descr': '>i2', 'fortran_order': False, 'shape': (2L, 4L), }", []byte{0, 1, 255, 254, 1, 0, 9, 9, 0, 4, 0, 5, 0, 6, 9, 9})), nil, [][3]float64{{1, -2, 256}, {4, 5, 6}}},
			{"three long rows", string(npy("{'descr': '|u1', 'fortran_order': False, 'shape': (3, 20), }", [3][20]byte{{19: 1}, {19: 2}, {19: 3}})), nil, long},
			{"records", string(npy("{'descr': [('rgb', '|u1', (3,)), ('x', '<f8'), ('y', '<f8'), ('z', '<f8'), ('', '|V2')], 'fortran_order': False, 'shape': (4,), }")) + padded, nil, nil},
		},
		"las": {
			{"version 1.2", string(las(&Shape{Points: four()}, 2)), nil, nil},
			{"version 1.4, records after the points", string(las(&Shape{Points: four()}, 4)) + strings.Repeat("x", 60), nil, nil},
		},
		"pts": {
			{"count line", "4\n" + rows("X Y Z -1613 52 70 64\n"), nil, nil},
			{"two scans", "4\n" + plain + "4\n" + plain, nil, slices.Concat(four(), four())},
		},
		"xyz": {
			{"CR, tabs, no final newline", strings.TrimSpace(rows("X\tY\tZ\r")), nil, nil},
			{"UTF-16 LE", utf16("x\ty\tz\r\n"+rows("X\tY\tZ\r\n"), unicode.LittleEndian), nil, nil},
			{"UTF-16 BE", utf16(plain, unicode.BigEndian), nil, nil},
			{"BOM, semicolons, id first", "\ufeffid;X;Y;Z\r\n" + rows("N;X;Y;Z\r\n"), nil, nil},
			{"decimal commas", "sep=;\n" + swap(rows("X;Y;Z;\n"), ".", ","), nil, nil},
			{"decimal commas and spaces", swap(plain, ".", ","), nil, nil},
			{"quoted decimal commas", swap(rows(`"X","Y","Z"`+"\n"), ".", ","), nil, nil},
			{"CloudCompare header and count", "//X,Y,Z,R,G,B\n4\n" + rows("X, Y, Z, 1, 2, 3\n"), nil, nil},
			{"titles, units and blank rows", "Survey of 3 May 2021,,\n,,\nElevation (m),Easting [m],Northing_m\nm,m,m\n---,---,---\n" + rows("Z,X,Y\n,,\n"), nil, nil},
			{"normals before positions", "nx ny nz Pos.X Pos.Y Pos.Z\n" + rows("0 0 1 X Y Z # note\n"), nil, nil},
			{"commented header", "# columns: i x y z\n" + rows("N X Y Z\n"), nil, nil},
			{"names and an empty column", rows("\"p, N\nq\",,X,Y,,Z,kerb\n"), nil, nil},
			{"pandas without names", ",0,1,2\n0,1.5,2.5,3.5\n1,4.0,5.0,6.0\n", nil, [][3]float64{{1.5, 2.5, 3.5}, {4, 5, 6}}},
			{"pandas with tabs", "\tx\ty\tz\n" + rows("N\tX\tY\tZ\n"), nil, nil},
			{"ParaView", `"Normals:0","Points:0","Points:1","Points:2"` + "\n" + rows("0,X,Y,Z\n"), nil, nil},
			{"joined files", "x,y,z\n" + rows("X,Y,Z\n") + "x,y,z\n" + rows("X,Y,Z\n"), nil, slices.Concat(four(), four())},
			{"missing values, other spellings", "x,y,z\n#N/A,,1\n−1,1.5D+01,+.5\n1,2,3\n", nil, [][3]float64{{nan, nan, 1}, {-1, 15, 0.5}, {1, 2, 3}}},
		},
		"json": {
			{"other keys, capitals", `{"meta": {"a": ["]", 1, {"points": "\""}]}, "Points": [` + rows("[X, Y, Z, 9],\r\n") + `], "faces": [[0, 1, 2, 3]]}`, quad, nil},
			{"bare list of objects in a fence", "```json\n[" + rows(`{"z": Z, "id": "N", "x": "X", "y": Y},`) + "]\n```\n", nil, nil},
			{"not finite", `{"points":[[NaN,-Infinity,null],null]}`, nil, [][3]float64{{nan, -inf, nan}, {nan, nan, nan}}},
		},
	}
}

type refusal struct {
	name, data string
	kind       error
	says       string
}

func refusals() []refusal {
	plain := rows("X Y Z\n")
	laz := las(&Shape{}, 2)
	laz[104] = 0x83
	huge := las(&Shape{}, 4)
	huge[254] = 0xff
	return []refusal{
		{"empty", "", ErrBroken, "empty"},
		{"blank", " \r\n", ErrBroken, "empty"},
		{"prose", "Dear reader,\nthis is no cloud.\n", ErrUnknown, "expected PLY"},
		{"picture", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + strings.Repeat("\xfe\x01\x9a\x77\xf3", 200), ErrUnknown, "expected PLY"},
		{"other JSON", `{"name": "chair"}`, ErrUnknown, "points"},
		{"LAZ", string(laz), ErrUnsupported, "laszip"},
		{"E57", "ASTM-E57\x01\x00", ErrUnsupported, "E57"},
		{"GLB", "glTF\x02\x00", ErrUnsupported, "glTF"},
		{"glTF", `{"asset": {"version": "2.0"}}`, ErrUnsupported, "glTF"},
		{"STEP", "ISO-10303-21;\nHEADER;", ErrUnsupported, "STEP"},
		{"PTX", "2\n2\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n" + rows("X Y Z 1\n"), ErrUnsupported, "PTX"},
		{"compressed splat", binaryPLY + "element vertex 0\nproperty uint packed_position\n" + endPLY, ErrUnsupported, "splat"},
		{"NURBS", rows("v X Y Z\n") + "surf 0 1 0 1 1 2 3 4\n", ErrUnsupported, "NURBS"},
		{"binary OFF", "OFF BINARY\n\x00\x00", ErrUnsupported, "binary"},
		{"PLY without z", textPLY + swap(vertexXYZ, "float z", "float w") + endPLY + plain, ErrBroken, "no z"},
		{"PLY with a value missing", textPLY + vertexXYZ + endPLY + swap(plain, " -6", "") + "1 1 1\n", ErrBroken, "line 9"},
		{"PLY with a bad index", textPLY + vertexXYZ + oneFace + endPLY + plain + "3 0 1 4\n", ErrBroken, "vertex 4"},
		{"PLY with a negative index", textPLY + vertexXYZ + oneFace + endPLY + plain + "3 0 1 -1\n", ErrBroken, "does not exist"},
		{"PLY with a huge count", binaryPLY + swap(vertexXYZ, "4", "2000000000") + endPLY, ErrBroken, "truncated"},
		{"text PLY with a huge count", textPLY + swap(vertexXYZ, "4", "2000000000") + endPLY + plain, ErrBroken, "truncated"},
		{"PLY with huge faces", textPLY + vertexXYZ + swap(oneFace, "1", "1000000000") + endPLY + plain, ErrBroken, "truncated"},
		{"PCD of descriptors", "FIELDS fpfh\nCOUNT 33\nPOINTS 0\nDATA ascii\n", ErrBroken, "no x"},
		{"PCD with a huge count", swap(plainPCD, "POINTS 4", "POINTS 2000000000") + "binary\n", ErrBroken, "truncated"},
		{"PCD with a huge unpacked size", little(swap(plainPCD, "POINTS 4", "POINTS 300000000")+"binary_compressed\n", []uint32{4, 3600000000, 0}), ErrBroken, "do not fit"},
		{"PCD with a match before the start", little(plainPCD+"binary_compressed\n", []uint32{3, 48}, []byte{0xe0, 39, 5}), ErrBroken, "damaged"},
		{"STL with a huge count", string(binarySTL("", math.MaxInt32, soup(four()))), ErrBroken, "truncated"},
		{"STL with count zero, cut", string(binarySTL("", 0, soup(slices.Concat(four(), four()))))[:150], ErrBroken, "truncated"},
		{"STL with two vertices", swap(textSTL, "vertex -7 8 9.5\n", ""), ErrBroken, "2 vertices"},
		{"OBJ index zero", rows("v X Y Z\n") + "f 0 1 2\n", ErrBroken, "counts from 1"},
		{"OBJ cut in a face", rows("v X Y Z\n") + "f 1 2", ErrBroken, "truncated"},
		{"OFF with a huge count", "OFF\n2000000000 0 0\n", ErrBroken, "truncated"},
		{"LAS with a huge count", string(huge), ErrBroken, "truncated"},
		{"NPY with a huge count", string(npy("{'descr': '<f4', 'fortran_order': True, 'shape': (2000000000, 3), }")), ErrBroken, "truncated"},
		{"NPY batch", string(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 4, 3), }", [24]float32{})), ErrBroken, "reshape"},
		{"NPY of embeddings", string(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 384), }", [768]float32{})), ErrBroken, "384 columns"},
		{"NPY of objects", string(npy("{'descr': '|O', 'fortran_order': False, 'shape': (4, 3), }")), ErrBroken, "not numbers"},
		{"PTS cut at a row", "5\n" + plain, ErrBroken, "truncated"},
		{"rows cut in a row", rows("X,Y,Z\n") + "1,2,", ErrBroken, "truncated"},
		{"row number or x", rows("N X Y Z\n"), ErrBroken, "row number"},
		{"thousands or decimals", "1,234;567;2,345\n890;1,111;222\n", ErrBroken, "thousands"},
		{"both marks", rows("X;Y;Z\n") + "1,234;2;3\n", ErrBroken, "line 5"},
		{"unquoted decimal commas", "x,y,z\n1,5,2,5,3,5\n", ErrBroken, "decimal"},
		{"damaged first row", "1.5 abc 3\n" + plain, ErrBroken, `line 1: "abc"`},
		{"shifted columns", rows("X Y Z 7\n") + "1 3 7\n", ErrBroken, "same columns"},
		{"total row", "name,x,y,z\n" + rows("p,X,Y,Z\n") + "Total,1,2,3\n", ErrBroken, "Total"},
		{"header without z", "x,y,red\n" + rows("X,Y,Z\n"), ErrBroken, "no z"},
		{"header without coordinates", "tag,a,b,c\n" + rows("77,X,Y,Z\n"), ErrBroken, "name them x, y and z"},
		{"two columns", rows("X,Y\n"), ErrBroken, "two numbers"},
		{"JSON pair", `{"points": [[1, 2]]}`, ErrBroken, "lacks"},
		{"JSON flat list", `{"points": [1, 2, 3]}`, ErrBroken, "[x, y, z]"},
		{"JSON with a setting", `{"points": [[1, 2, 3]], "up": "z"}`, ErrBroken, "query parameter"},
		{"JSON lines", "[[1, 2, 3]]\n[[1, 2, 3]]", ErrBroken, "one cloud"},
		{"JSON nested without end", `{"a": ` + strings.Repeat("[", 5000), ErrBroken, "truncated"},
	}
}
