/** The files that the server is told about. tests/editors/test_file_types.py holds these to its table. */

const SHADER_EXTENSIONS =
  "hlsl,hlsli,fx,fxh,usf,ush,compute,cginc,slang,slangh,wgsl,wesl,glsl,glsli,glslh,vert,tesc,tese,geom,frag,comp,rgen,rint,rahit,rchit,rmiss,rcall";

/** These may be something else, such as C++ or F#. They keep their language, and the server decides. */
const SHARED_EXTENSIONS = "h,hh,hpp,hxx,inl,inc,mesh,task,vs,fs,ps,gs,tcs,tes,vsh,gsh,fsh,psh";

/** Host code. Its structs are checked against the shaders, beside the language's own server. */
const HOST_EXTENSIONS = "c,cc,cpp,cxx,cppm,ixx,mm,rs,cs";

export const SURE_SHADERS = [
  ...["file", "untitled"].flatMap((scheme) => ["hlsl", "slang", "glsl", "wgsl"].map((language) => ({ scheme, language }))),
  { scheme: "file", pattern: `**/*.{${SHADER_EXTENSIONS}}` },
];

/** Every file that may have a layout. */
export const SHADERS = [...SURE_SHADERS, { scheme: "file", pattern: `**/*.{${SHARED_EXTENSIONS}}` }];

export const SERVED = [...SHADERS, { scheme: "file", pattern: `**/*.{${HOST_EXTENSIONS}}` }, { scheme: "file", pattern: "**/bindlens.toml" }];
