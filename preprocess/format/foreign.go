package format

import "bytes"

const (
	viaMeshLab      = "export it as PLY or STL, for example with MeshLab or Blender"
	viaCAD          = "export it as an STL mesh from your CAD program or FreeCAD"
	viaCloudCompare = "save it as PLY or LAS with CloudCompare"
	viaUnpacking    = "unpack it and send the shape inside"
)

// refuseForeign names the formats that people are likely to send and that we do not read.
func refuseForeign(data []byte) error {
	head := bytes.TrimLeft(start(data, 512), " \t\r\n")
	for _, f := range []struct{ prefix, holds, name, cure string }{
		{"ASTM-E57", "", "an E57 scan", viaCloudCompare + ", or run `pdal translate in.e57 out.las`"},
		{"glTF", "", "binary glTF (GLB)", viaMeshLab},
		{"ISO-10303-21", "", "a STEP or IFC model", viaCAD},
		{"", "S      1\n", "an IGES model", viaCAD},
		{"", "S      1\r", "an IGES model", viaCAD},
		{"", "S0000001", "an IGES model", viaCAD},
		{"3D Geometry File Format", "", "a Rhino 3DM model", viaCAD},
		{"AC10", "\x00", "a DWG drawing", viaCAD},
		{"0", "SECTION", "a DXF drawing", viaCAD},
		{"Kaydara FBX", "", "an FBX model", viaMeshLab},
		{"; FBX", "", "an FBX model", viaMeshLab},
		{"BLENDER", "-v", "a Blender project", viaMeshLab},
		{"PXR-USDC", "", "a USD scene", viaMeshLab},
		{"#usda", "", "a USD scene", viaMeshLab},
		{"#VRML", "", "a VRML scene", viaMeshLab},
		{"<", "<COLLADA", "a COLLADA model", viaMeshLab},
		{"DRACO", "", "a Draco mesh", "run `draco_decoder -i in.drc -o out.ply`"},
		{"# vtk DataFile", "", "a VTK data set", "save it as PLY with ParaView"},
		{"<", "<VTKFile", "a VTK data set", "save it as PLY with ParaView"},
		{"NGSP", "", "a compressed Gaussian splat (SPZ)", "export it as an uncompressed PLY"},
		{"#ROSBAG", "", "a ROS bag", "extract one cloud as PCD, for example with pcl_ros's bag_to_pcd"},
		{"\x89HDF", "", "an HDF5 file", "save one cloud from it with numpy.save"},
		{"\x1f\x8b", "", "gzip data (or a compressed SPZ splat)", "unpack it with gunzip, or export the splat as an uncompressed PLY"},
		{"PK\x03\x04", "", "a ZIP archive (or 3MF, NPZ, USDZ or XLSX)", viaUnpacking + ", or export it as STL, NPY or CSV"},
		{"7z\xbc\xaf", "", "a 7-Zip archive", viaUnpacking},
		{"version https://git-lfs", "", "a Git LFS pointer, not the file itself", "run `git lfs pull`"},
	} {
		if bytes.HasPrefix(head, []byte(f.prefix)) && bytes.Contains(head, []byte(f.holds)) {
			return unsupported(f.name, f.cure)
		}
	}
	return nil
}
