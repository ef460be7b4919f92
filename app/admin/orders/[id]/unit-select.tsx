import { Select } from "../../_form/controls";

interface Props {
  label: string;
  max: number;
  value: number;
  onChange(units: number): void;
}

export function UnitSelect({ label, max, value, onChange }: Props) {
  const options = Array.from({ length: max }, (_, index) => `${index + 1}`);
  return (
    <Select
      label={label}
      none="None"
      options={options.map((count) => ({ code: count, name: count }))}
      value={value ? `${value}` : ""}
      onChange={(count) => onChange(Number(count))}
    />
  );
}
