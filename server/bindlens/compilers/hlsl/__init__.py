"""What Microsoft's two HLSL compilers, dxc and fxc, do alike."""
