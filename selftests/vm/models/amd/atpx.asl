// SPDX-License-Identifier: GPL-2.0-only
/* The method by which a laptop tells amdgpu and radeon that it can power the first GPU off. */
DefinitionBlock ("", "SSDT", 2, "GPUBSY", "ATPX", 1)
{
	External (\_SB.PCI0.S10, DeviceObj)

	Scope (\_SB.PCI0.S10)
	{
		Method (ATPX, 2)
		{
#ifdef HYBRID
			/* The parameters: size, valid flags and flags. */
			If (Arg0 == 1)
			{
				Return (Buffer () { 10, 0, 0, 0x40, 0, 0, 0, 0x40, 0, 0 })
			}
			/* The interface: size, version, and that there are parameters. */
			Return (Buffer () { 8, 0, 1, 0, 1, 0, 0, 0 })
#else
			/* The interface: size, version, and that there is power control. */
			Return (Buffer () { 8, 0, 1, 0, 2, 0, 0, 0 })
#endif
		}
	}
}
